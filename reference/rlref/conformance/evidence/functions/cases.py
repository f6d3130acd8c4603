"""A case: one request, and what the reference and the clauses make of it."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rlref.conformance.reference import REFERENCE
from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.fields import Field, Values
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.operation import Operation, Record, TooClose
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.targets.functions.module import read_result
from rlref.conformance.targets.functions.port import Answer, Refusal

# So that the length of the list does not give away how many draws to use.
SPARE_DRAWS = 2
MOST_TRIES = 8


class Expectation(NamedTuple):
    clause: str
    value: float | tuple[float, ...]
    tolerance: float


@dataclass(frozen=True)
class Case:
    request: Values
    expected: dict[str, Expectation]


class Recording:
    def __init__(self, source: Iterator[float], precision: Precision) -> None:
        self.source, self.round = source, precision.round
        self.draws: list[float] = []

    def random(self) -> float:
        self.draws.append(self.round(next(self.source)))
        return self.draws[-1]


def representable(field: Field, value: Any, precision: Precision) -> Any:
    convert = int if field.kind == "integer" else precision.round
    return convert(value) if field.scalar else tuple(map(convert, value))


def own_request(operation: Operation, inputs: Sequence[Any], precision: Precision) -> Values:
    """A request for the port's own generator, from all its fields but the draws."""
    pairs = zip(operation.request[:-1], inputs, strict=True)
    return {f.name: representable(f, value, precision) for f, value in pairs} | {"draws": None}


def draws_used(case: Case) -> int:
    if "used" in case.expected:
        return int(as_tuple(case.expected["used"].value)[0])
    return max(len(case.request.get("draws", ())) - SPARE_DRAWS, 0)


def unrolled(case: Case) -> tuple[float, ...]:
    """All the draws that the case uses, and the spare ones. A long run stores a list that loops."""
    looping = itertools.cycle(case.request["draws"])
    return tuple(itertools.islice(looping, draws_used(case) + SPARE_DRAWS))


def make_case(operation: Operation, inputs: Sequence[Any], precision: Precision) -> Case | None:
    """The case for these inputs, or None if it would be too near a decision to be fair."""
    pairs = zip(operation.request, inputs, strict=True)
    request = {f.name: representable(f, v, precision) for f, v in pairs if f.name != "draws"}
    arguments, used = operation.arguments(dict(request)), 0
    if operation.random:
        rng = arguments["rng"] = Recording(inputs[-1], precision)
    result = operation.call(getattr(REFERENCE, operation.name), arguments)
    if operation.random:
        used = len(rng.draws)
        spare = map(precision.round, itertools.islice(inputs[-1], SPARE_DRAWS))
        request["draws"] = (*rng.draws, *spare)
    truth = read_result(operation, result, used)
    try:
        rules = operation.rules(Record(**request), Record(**truth), precision)
    except TooClose:
        return None
    expected = {
        name: Expectation(rules[name].clause, value, rules[name].tolerance)
        for name, value in truth.items()
        if name in rules
    }
    return Case(request, expected)


def make_cases(
    operation: Operation, inputs: Iterable[Sequence[Any]], precision: Precision
) -> Iterator[Case]:
    return filter(None, (make_case(operation, each, precision) for each in inputs))


def swept_cases(
    operation: Operation, precision: Precision, n: int, label: str, most_digits: int = 15
) -> Iterator[Case]:
    """`n` evenly spread cases. In float32 many inputs are too close to call, so more are tried."""
    inputs = (
        operation.any_inputs(seeded(f"{label} {i}", most_digits)) for i in range(MOST_TRIES * n)
    )
    return itertools.islice(make_cases(operation, inputs, precision), n)


def first_difference(actual: Any, expected: Any, tolerance: float) -> int | None:
    """Where two values part, or -1 for lists of different lengths. NaN differs from everything."""
    if actual == expected:
        return None
    if not isinstance(expected, tuple):
        return None if abs(actual - expected) <= tolerance else 0
    for i, (a, e) in enumerate(zip(actual, expected, strict=False)):
        if not (a == e or abs(a - e) <= tolerance):
            return i
    return None if len(actual) == len(expected) else -1


def wrong_fields(case: Case, answer: Answer, clause: str | None = None) -> list[str]:
    return [
        name
        for name, (judged_by, value, tolerance) in case.expected.items()
        if clause in (None, judged_by)
        if isinstance(answer, Refusal)
        or first_difference(answer[name], value, tolerance) is not None
    ]


def same_answer(case: Case, clause: str, one: Answer, other: Answer, precision: Precision) -> bool:
    """Whether two ports agree on what `clause` judges. Here, failing alike is agreeing."""
    if isinstance(one, Refusal) or isinstance(other, Refusal):
        return is_lost(case, one) and is_lost(case, other)
    for name, (judged_by, value, tolerance) in case.expected.items():
        if judged_by == clause and one[name] != other[name]:
            pairs = zip(as_tuple(other[name]), as_tuple(value), strict=False)
            error = max((abs(a - e) for a, e in pairs if math.isfinite(a - e)), default=0.0)
            allowed = leeway(tolerance, error, precision)
            if first_difference(one[name], other[name], allowed) is not None:
                return is_lost(case, one) and is_lost(case, other)
    return True


def as_tuple(value: float | tuple[float, ...]) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (value,)


def is_lost(case: Case, answer: Answer) -> bool:
    """Python raises where C gives NaN or infinity, so these count as one outcome."""
    if isinstance(answer, Refusal):
        return True
    wrong = (v for name in wrong_fields(case, answer) for v in as_tuple(answer[name]))
    return not all(map(math.isfinite, wrong))
