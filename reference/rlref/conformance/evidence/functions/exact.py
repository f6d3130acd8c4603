"""Comparisons of a port's answers to the fixed and generated cases."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.distance import is_lost
from rlref.conformance.evidence.functions.examples import as_example, is_degenerate
from rlref.conformance.evidence.functions.generated import generated_cases, shrink
from rlref.conformance.evidence.functions.vectors import SWEPT, vectors
from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.subjects.shared.cases import (
    Answer,
    Answered,
    Case,
    Refusal,
    as_tuple,
    first_difference,
    wrong_fields,
)
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64
from rlref.conformance.targets.functions.wire import write_request

# A probe this short is as readable as shrinking would make it.
SHORT_ENOUGH, MOST_RANKED = 100, 200
PATIENCE = 6  # how many times the time limit a long run may take

UNSTEADY = Cause(
    "unsteady-answers",
    "the same request got two different answers: look for state that is kept between calls, or for"
    " randomness that does not come from the draws",
)
SMALL_ERRORS = Cause(
    "small-errors",
    "every error is small: look for a float32 value, a rounded constant, a tiny guard such as 1e-8,"
    " or output with fewer than 17 digits; if the port works in float32, declare that",
)


class PortIsDown(Exception):
    """The port broke on a smaller case, so shrinking must stop."""


@dataclass(eq=False)
class ExactComparison(Comparison):
    context: Context
    right: list[Answered] = field(default_factory=list)
    wrong: list[Answered] = field(default_factory=list)

    def wrong_here(self, case: Case, answer: Answer) -> list[str]:
        return wrong_fields(case, answer, self.clause)

    def record(self, case: Case, answer: Answer) -> None:
        (self.wrong if self.wrong_here(case, answer) else self.right).append((case, answer))
        self.cases, self.failed = self.cases + 1, len(self.wrong)

    def length(self, answered: Answered) -> int:
        return len(write_request(self.context.operation, answered[0].request))

    def example(self) -> Example:
        operation, oracle = self.context.operation, self.context.oracle
        failures = list(self.wrong)

        def fails(case: Case) -> bool:
            answers = self.context.ask([case.request])
            if not answers:
                raise PortIsDown
            answered = operation.as_read(case, answers[0])
            if wrong := self.wrong_here(*answered):
                failures.append(answered)
            return bool(wrong)

        case, answer = min(failures[:MOST_RANKED], key=self.oddness)
        is_probe = case in vectors(operation, oracle)[:-SWEPT]
        if not is_probe or self.length((case, answer)) > SHORT_ENOUGH:
            with suppress(PortIsDown):
                shrink(operation, oracle, self.context.seed, fails)
            case, answer = min(
                failures, key=lambda each: (self.oddness(each)[:-1], self.length(each))
            )
        return self.shown(case, answer)

    def shown(self, case: Case, answer: Answer, name: str | None = None) -> Example:
        return as_example(
            self.context.operation, case, answer, name or self.wrong_here(case, answer)[0]
        )

    def oddness(self, answered: Answered) -> tuple[bool, ...]:
        """The reasons against making this the example. Among equals the probes come first."""
        case, answer = answered
        return (
            self.wrong_here(case, answer) == ["used"],
            is_lost(case, answer),
            self.has_another_length and not self.differs_in_length(answered),
            is_degenerate(case),
            self.length(answered) > SHORT_ENOUGH,
        )

    def differs_in_length(self, answered: Answered) -> bool:
        case, answer = answered
        return isinstance(answer, dict) and any(
            len(as_tuple(answer[name])) != len(as_tuple(case.expected[name].value))
            for name in self.wrong_here(case, answer)
        )

    @cached_property
    def has_another_length(self) -> bool:
        return any(map(self.differs_in_length, self.wrong))

    @property
    def is_incidental(self) -> bool:
        return all(self.wrong_here(*answered) == ["used"] for answered in self.wrong)

    def hint(self) -> Cause | None:
        case, answer = self.wrong[0]
        again = self.context.ask([case.request], patience=PATIENCE)
        return (
            UNSTEADY
            if again and repr(self.context.operation.as_read(case, again[0])[1]) != repr(answer)
            else self.small_errors()
        )

    def small_errors(self) -> Cause | None:
        is_small = self.context.oracle.precision is FLOAT64 and all(
            not isinstance(answer, Refusal)
            and first_difference(answer[name], value, small(value, tolerance)) is None
            for case, answer in self.wrong
            for name, (clause, value, tolerance) in case.expected.items()
            if clause == self.clause
        )
        return SMALL_ERRORS if is_small else None


def small(value: float | tuple[float, ...], tolerance: float) -> float:
    size = max(map(abs, as_tuple(value)), default=0)
    return min(tolerance * FLOAT32.eps / FLOAT64.eps, 1e-4 * (1 + size))


def usual_cases(operation: Operation, oracle: Oracle, seed: int, effort: int) -> list[Case]:
    return vectors(operation, oracle) + generated_cases(operation, oracle, seed, effort)


def recorded(
    kind: type[ExactComparison], context: Context, answered: Iterable[Answered]
) -> list[ExactComparison]:
    """A comparison for each clause that any of these cases answers to."""
    operation = context.operation
    by_clause = {
        clause: kind(clause, operation.name, 0, 0, context) for clause in operation.clauses
    }
    for case, answer in answered:
        for clause in {expectation.clause for expectation in case.expected.values()}:
            by_clause[clause].record(case, answer)
    return [comparison for comparison in by_clause.values() if comparison.cases]
