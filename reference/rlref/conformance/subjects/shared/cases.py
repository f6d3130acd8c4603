"""A case: one request, and what a model and the clauses make of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rlref.conformance.subjects.shared.fields import Values


@dataclass(frozen=True)
class Refusal:
    """The port's own word that it has no answer to a valid request."""

    reason: str
    is_open: bool = False  # it is a model's, which allows any answer here
    is_endless: bool = False  # or rather, it expects none


Answer = Values | Refusal
# The port fixes something that the request varies. That case neither passes nor fails.
UNSUPPORTED = Refusal("unsupported")


def is_unsupported(answer: Answer | None) -> bool:
    return answer is UNSUPPORTED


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
    if answer is UNSUPPORTED:
        return []
    return [
        name
        for name, (judged_by, value, tolerance) in case.expected.items()
        if clause in (None, judged_by)
        if isinstance(answer, Refusal)
        or first_difference(answer[name], value, tolerance) is not None
    ]


def as_tuple(value: float | tuple[float, ...]) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (value,)
