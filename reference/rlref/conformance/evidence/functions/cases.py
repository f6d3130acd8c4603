"""Making cases: the oracle answers the inputs, and the operation says how each field is judged."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.shared.cases import Case, Expectation, as_tuple
from rlref.conformance.subjects.shared.draw_stages import counts_its_draws
from rlref.conformance.subjects.shared.error_bounds import TooClose, Undetermined
from rlref.conformance.subjects.shared.fields import Field, Record, Values
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.operation import MOST_GROWTH, Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision

# So that the length of the list does not give away how many draws to use.
SPARE_DRAWS = 2
LONGEST_LIST = 20_000
MOST_TRIES, MOST_DRAWS = 8, 400_000


class Recording:
    def __init__(self, source: Iterator[float], precision: Precision) -> None:
        self.source, self.round = source, precision.round
        self.draws: list[float] = []

    def random(self) -> float:
        if len(self.draws) > MOST_DRAWS:
            raise Undetermined("the run is too long")
        self.draws.append(self.round(next(self.source)))
        return self.draws[-1]


def representable(field: Field, value: Any, precision: Precision) -> Any:
    convert = int if field.kind == "integer" else precision.round
    return convert(value) if field.scalar else tuple(map(convert, value))


def draws_used(case: Case) -> int:
    if "used" in case.expected:
        return int(as_tuple(case.expected["used"].value)[0])
    return max(len(case.request.get("draws", ())) - SPARE_DRAWS, 0)


def unrolled(case: Case) -> tuple[float, ...]:
    """All the draws that the case uses, and the spare ones. A long run stores a list that loops."""
    looping = itertools.cycle(case.request["draws"])
    return tuple(itertools.islice(looping, draws_used(case) + SPARE_DRAWS))


def as_request(operation: Operation, inputs: Sequence[Any], precision: Precision) -> Values:
    """All the fields but the draws."""
    fields = [field for field in operation.request if field.name != "draws"]
    pairs = zip(fields, inputs, strict=True)
    request = {field.name: representable(field, value, precision) for field, value in pairs}
    return operation.as_fixed(request, precision) if operation.fixed else request


def make_case(operation: Operation, inputs: Sequence[Any], oracle: Oracle) -> Case | None:
    """The case for these inputs, or None if it would be too near a decision to be fair."""
    *fields, draws = inputs if operation.random else (*inputs, iter(()))
    if operation.fixed and operation.growth(fields) > MOST_GROWTH:
        return None
    request, rng = (
        as_request(operation, fields, oracle.precision),
        Recording(draws, oracle.precision),
    )
    try:
        with np.errstate(all="ignore"):
            truth = operation.read(
                operation.answer(oracle.model, Record(**request), rng), len(rng.draws)
            )
            if operation.random:
                spare = map(oracle.precision.round, itertools.islice(draws, SPARE_DRAWS))
                request["draws"] = (*rng.draws, *spare)
            rules = operation.rules(Record(**request), Record(**truth), oracle)
    except TooClose:
        return None
    except (ArithmeticError, ValueError):
        if not oracle.model.deviations:
            raise
        return None  # a model may have no answer, as for the deviation of one number
    if operation.fixed and any(np.size(each) > LONGEST_LIST for each in (request | truth).values()):
        return None
    if oracle.model.deviations:
        if any(
            np.isnan(truth[name]).any() or math.isnan(rule.tolerance)
            for name, rule in rules.items()
        ):
            return None
        if not oracle.model[counts_its_draws]():
            rules.pop("used", None)
    expected = {
        name: Expectation(rules[name].clause, value, rules[name].tolerance)
        for name, value in truth.items()
        if name in rules
    }
    return Case(request, expected)


def with_draws(
    operation: Operation, case: Case, draws: Iterator[float], oracle: Oracle
) -> Case | None:
    """The case again, on other draws."""
    fields = [value for name, value in case.request.items() if name != "draws"]
    return make_case(operation, [*fields, draws], oracle)


def make_cases(
    operation: Operation, inputs: Iterable[Sequence[Any]], oracle: Oracle
) -> Iterator[Case]:
    return filter(None, (make_case(operation, each, oracle) for each in inputs))


def swept_cases(
    operation: Operation, oracle: Oracle, n: int, label: str, most_digits: int = 15
) -> Iterator[Case]:
    """`n` evenly spread cases. In float32 many inputs are too close to call, so more are tried."""
    sources = (seeded(f"{label} {i}", most_digits) for i in range(MOST_TRIES * n))
    return itertools.islice(make_cases(operation, map(operation.any_inputs, sources), oracle), n)
