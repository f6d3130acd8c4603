"""A case: one request, and what a model and the clauses make of it."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.precision import Precision


@dataclass(frozen=True)
class Refusal:
    """The port's own word that it has no answer to a valid request."""

    reason: str


Answer = Values | Refusal


class Expectation(NamedTuple):
    clause: str
    value: float | tuple[float, ...]
    tolerance: float


@dataclass(frozen=True)
class Case:
    request: Values
    expected: dict[str, Expectation]


Answered = tuple[Case, Answer]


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
