"""A claim: something that must hold of an answer, whatever the draws behind it were."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.functions.exact import spelled
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation, Record
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.targets.functions.port import Answer, Refusal
from rlref.conformance.targets.functions.watched_wire import unwatched
from rlref.conformance.targets.functions.wire import spell, write_request


class Breach(NamedTuple):
    clause: str
    field: str
    expected: str
    actual: str
    tolerance: float = 0.0


# Yields what is wrong with an answer. Only the first is used, so later ones may rely on earlier.
Claims = Callable[[Record, Record, Precision], Iterator[Breach]]


def near(
    clause: str, field: str, actual: Any, expected: Any, tolerance: float = 0.0
) -> Iterator[Breach]:
    """Two numbers, or two lists, must be the same within the tolerance."""
    if np.ndim(expected) == 0:
        if not abs(actual - expected) <= tolerance:
            yield Breach(clause, field, spell(float(expected)), spell(float(actual)), tolerance)
    elif len(actual) != len(expected):
        yield Breach(clause, f"length of {field}", str(len(expected)), str(len(actual)))
    else:
        for i in np.flatnonzero(~(np.abs(np.subtract(actual, expected)) <= tolerance))[:1]:
            yield from near(clause, f"{field}[{i}]", actual[i], expected[i], tolerance)


def whole(clause: str, field: str, actual: float, least: int, most: int) -> Iterator[Breach]:
    if not (least <= actual <= most and actual == round(actual)):
        yield Breach(clause, field, f"a whole number from {least} to {most}", spell(actual))


@dataclass(frozen=True)
class Examination:
    """Requests for one operation, and what is claimed of the answer to each."""

    operation: Operation
    claims: Claims
    clauses: Sequence[str]
    precision: Precision

    def first_breach(self, request: Values, answer: Answer) -> Breach | None:
        if isinstance(answer, Refusal):
            return Breach(self.clauses[0], "the reply", "an answer", f"an error: {answer.reason}")
        with np.errstate(all="ignore"):
            return next(self.claims(Record(**request), Record(**answer), self.precision), None)

    def comparisons(
        self, requests: Iterable[Values], answers: Sequence[Answer]
    ) -> list[Comparison]:
        failures: dict[str, list[Example]] = {clause: [] for clause in self.clauses}
        for request, answer in zip(requests, answers, strict=False):
            if breach := self.first_breach(request, answer):
                failures.setdefault(breach.clause, []).append(self.example(request, breach))
        return [
            PlainComparison(
                clause,
                self.operation.name,
                len(answers),
                len(examples),
                min(examples, key=lambda example: len(example.request), default=None),
            )
            for clause, examples in failures.items()
            if answers
        ]

    def example(self, request: Values, breach: Breach) -> Example:
        inputs = {name: spelled(value) for name, value in request.items() if name != "draws"}
        if falls := getattr(request["draws"], "falls", None):
            inputs["scripted"] = f"episodes were made to fall on steps {spelled(falls)}"
        elif request["draws"] is not None:
            inputs["lent"] = "the port's generator was made to give values at the ends of its range"
        line = write_request(self.operation, unwatched(request))
        _, field, expected, actual, tolerance = breach
        return Example(inputs, field, expected, actual, f"{tolerance:.2g}", line)
