"""Comparisons of a port's answers to the fixed and generated cases."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.cases import draws_used, make_case
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.examples import as_example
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
    same_answer,
    wrong_fields,
)
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.conformance.targets.functions.model_port import ModelPort
from rlref.conformance.targets.functions.wire import write_request

# A probe this short is as readable as shrinking would make it.
SHORT_ENOUGH = 100
PATIENCE = 6  # how many times the time limit a long run may take
LONG, TOO_LONG_TO_DIAGNOSE = 1000, 10_000  # in draws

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

    def ask_too(self, inputs: tuple[Any, ...]) -> Answer | None:
        case = make_case(self.context.operation, inputs, self.context.oracle)
        if case is None or not (answers := self.context.ask([case.request])):
            return None
        self.record(case, answers[0])
        return answers[0]

    def length(self, answered: Answered) -> int:
        return len(write_request(self.context.operation, answered[0].request))

    def example(self) -> Example:
        operation, oracle = self.context.operation, self.context.oracle
        failures = list(self.wrong)

        def fails(case: Case) -> bool:
            answers = self.context.ask([case.request])
            if not answers:
                raise PortIsDown
            if wrong := self.wrong_here(case, answers[0]):
                failures.append((case, answers[0]))
            return bool(wrong)

        case, answer = failures[0]  # the probes come first, and are chosen to be telling
        is_probe = case in vectors(operation, oracle)[:-SWEPT]
        if not is_probe or self.length(failures[0]) > SHORT_ENOUGH:
            with suppress(PortIsDown):
                shrink(operation, oracle, self.context.seed, fails)
            case, answer = min(failures, key=self.length)
        return as_example(operation, case, answer, self.clause)

    def suspects(self) -> frozenset[str]:
        return frozenset().union(*map(foundations, self.context.operation.clauses))

    @cached_property
    def quickest_first(self) -> list[Answered]:
        """The order that clears a suspect soonest: failures before passes, and long runs last."""
        return sorted(self.wrong + self.right, key=lambda each: draws_used(each[0]) > LONG)

    def reproduced_by(self, model: Model) -> bool:
        # Trying every suspect on a run of that length would take a minute.
        if all(draws_used(case) > TOO_LONG_TO_DIAGNOSE for case, _ in self.wrong):
            return False
        if not any(self.wrong_here(*answered) for answered in self.quickest_first):
            return False
        port, precision = ModelPort(model), self.context.oracle.precision
        return all(
            same_answer(case, self.clause, answer, modelled, precision)
            for case, answer in self.quickest_first
            for modelled in port.ask(self.context.operation, [case.request])
        )

    def fitted(self) -> Iterator[Deviation]:
        answered = self.wrong + self.right
        return self.context.operation.fitted(self.clause, answered, self.context.oracle)

    def hint(self) -> Cause | None:
        case, answer = self.wrong[0]
        again = self.context.ask([case.request], patience=PATIENCE)
        return UNSTEADY if again and repr(again[0]) != repr(answer) else self.small_errors()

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


def exact_comparisons(context: Context, long_runs: list[Case]) -> Sequence[Comparison]:
    cases = usual_cases(context.operation, context.oracle, context.seed, context.effort)
    answers = context.ask([case.request for case in cases])
    answers += context.ask([case.request for case in long_runs], patience=PATIENCE)
    comparisons = recorded(ExactComparison, context, zip(cases + long_runs, answers, strict=False))
    for comparison in comparisons:
        if comparison.failed:
            context.operation.follow_up(comparison.clause, comparison.ask_too)
    return comparisons
