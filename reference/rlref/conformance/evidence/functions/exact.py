"""Comparisons of a port's answers to the fixed and generated cases."""

import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, Steps
from rlref.conformance.evidence.functions.cases import (
    Case,
    as_tuple,
    draws_used,
    first_difference,
    make_case,
    same_answer,
    wrong_fields,
)
from rlref.conformance.evidence.functions.generated import generated_cases, shrink
from rlref.conformance.evidence.functions.vectors import SWEPT, stored_vectors
from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.faults.fault import Fault, faulty_port
from rlref.conformance.subjects.cartpole.operations import COMPONENTS, LIMITS, CartpoleStep, placed
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64, Precision
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.functions.port import Answer, Refusal
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.functions.wire import spell, write_request

# A probe this short is as readable as shrinking would make it.
SHORT_ENOUGH = 100
PATIENCE = 6  # how many times the time limit a long run may take
LONG, TOO_LONG_TO_DIAGNOSE = 1000, 10_000  # in draws
Answered = tuple[Case, Answer]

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
    subject: Operation
    port: Supervisor
    seed: int
    right: list[Answered]
    wrong: list[Answered]

    def wrong_here(self, case: Case, answer: Answer) -> list[str]:
        return wrong_fields(case, answer, self.clause)

    def length(self, answered: Answered) -> int:
        return len(write_request(self.subject, answered[0].request))

    def example(self) -> Example:
        failures = list(self.wrong)

        def fails(case: Case) -> bool:
            answers = self.port.ask(self.subject, [case.request])
            if not answers:
                raise PortIsDown
            if wrong := self.wrong_here(case, answers[0]):
                failures.append((case, answers[0]))
            return bool(wrong)

        precision = self.port.precision
        case, answer = failures[0]  # the probes come first, and are chosen to be telling
        is_probe = case in stored_vectors(self.subject, precision)[:-SWEPT]
        if not is_probe or self.length(failures[0]) > SHORT_ENOUGH:
            with suppress(PortIsDown):
                shrink(self.subject, precision, self.seed, fails)
            case, answer = min(failures, key=self.length)
        return as_example(self.subject, case, answer, self.clause)

    def suspects(self) -> frozenset[str]:
        return frozenset().union(*map(foundations, self.subject.clauses))

    @cached_property
    def quickest_first(self) -> list[Answered]:
        """The order that clears a suspect soonest: failures before passes, and long runs last."""
        return sorted(self.wrong + self.right, key=lambda each: draws_used(each[0]) > LONG)

    def reproduced_by(self, fault: Fault) -> bool:
        model, precision = faulty_port(fault), self.port.precision
        # Trying every suspect on a run of that length would take a minute.
        if all(draws_used(case) > TOO_LONG_TO_DIAGNOSE for case, _ in self.wrong):
            return False
        if not any(self.wrong_here(*answered) for answered in self.quickest_first):
            return False
        try:
            return all(
                same_answer(case, self.clause, answer, modelled, precision)
                for case, answer in self.quickest_first
                for modelled in model.ask(self.subject, [case.request])
            )
        except PortBroke:
            return False

    def steps(self) -> Steps | None:
        if not isinstance(self.subject, CartpoleStep):
            return None
        answered = [(c, a) for c, a in self.wrong + self.right if not isinstance(a, Refusal)]
        after = np.array([[answer[name] for _, answer in answered] for name in COMPONENTS])
        expected, tolerances = (
            np.array([[case.expected[name][i] for case, _ in answered] for name in COMPONENTS])
            for i in (1, 2)
        )
        return Steps(
            np.reshape([case.request["state"] for case, _ in answered], (-1, 4)).T,
            np.array([case.request["action"] for case, _ in answered]),
            after,
            leeway(tolerances, after - expected, self.port.precision),
            np.array([answer["terminated"] == 1 for _, answer in answered], dtype=bool),
        )

    def hint(self) -> Cause | None:
        case, answer = self.wrong[0]
        again = self.port.ask(self.subject, [case.request], patience=PATIENCE)
        return UNSTEADY if again and repr(again[0]) != repr(answer) else self.small_errors()

    def small_errors(self) -> Cause | None:
        is_small = self.port.precision is FLOAT64 and all(
            not isinstance(answer, Refusal)
            and first_difference(answer[name], value, small(value, tolerance)) is None
            for case, answer in self.wrong
            for name, (clause, value, tolerance) in case.expected.items()
            if clause == self.clause
        )
        return SMALL_ERRORS if is_small else None

    def record(self, case: Case, answer: Answer) -> None:
        (self.wrong if self.wrong_here(case, answer) else self.right).append((case, answer))
        self.cases, self.failed = self.cases + 1, len(self.wrong)


def small(value: float | tuple[float, ...], tolerance: float) -> float:
    size = max(map(abs, as_tuple(value)), default=0)
    return min(tolerance * FLOAT32.eps / FLOAT64.eps, 1e-4 * (1 + size))


def close_in_on_the_limits(comparison: ExactComparison) -> None:
    """Bisect for where the port really fails, so that only the true limit can reproduce it."""
    for (index, limit), side in itertools.product(LIMITS, (1, -1)):
        low, high = 0.0, 4 * limit
        for _ in range(56):
            middle = (low + high) / 2
            inputs = (placed(index, side * middle), 1, 0)[: len(comparison.subject.request)]
            if not (case := make_case(comparison.subject, inputs, comparison.port.precision)):
                break
            if not (answers := comparison.port.ask(comparison.subject, [case.request])):
                return
            answer = answers[0]
            comparison.record(case, answer)
            fails = isinstance(answer, Refusal) or answer["terminated"]
            low, high = (low, middle) if fails else (middle, high)


def spelled(value: float | tuple[float, ...]) -> str:
    return " ".join(map(spell, value)) if isinstance(value, tuple) else spell(value)


def difference(name: str, case: Case, answer: Answer) -> tuple[str, str, str, str]:
    """The place, the expected value, the actual value and the tolerance, as text."""
    _, expected, tolerance = case.expected[name]
    allowed = f"{tolerance:.2g}"
    if isinstance(answer, Refusal):
        return name, spelled(expected), f"an error: {answer.reason}", allowed
    actual = answer[name]
    if not isinstance(expected, tuple):
        return "draws used" if name == "used" else name, spell(expected), spell(actual), allowed
    i = first_difference(actual, expected, tolerance)
    if i is None or i < 0:
        return f"length of {name}", str(len(expected)), str(len(actual)), "0"
    return f"{name}[{i}]", spell(expected[i]), spell(actual[i]), allowed


def as_example(operation: Operation, case: Case, answer: Answer, clause: str) -> Example:
    return Example(
        {key: spelled(value) for key, value in case.request.items()},
        *difference(wrong_fields(case, answer, clause)[0], case, answer),
        request=write_request(operation, case.request),
    )


def usual_cases(operation: Operation, precision: Precision, seed: int, effort: int) -> list[Case]:
    generated = generated_cases(operation, precision, seed, effort)
    return stored_vectors(operation, precision) + generated


def recorded(
    kind: type[ExactComparison],
    port: Supervisor,
    operation: Operation,
    seed: int,
    answered: Iterable[Answered],
) -> dict[str, ExactComparison]:
    """A comparison for each clause that any of these cases answers to."""
    comparisons = {
        clause: kind(clause, operation.name, 0, 0, operation, port, seed, [], [])
        for clause in operation.clauses
    }
    for case, answer in answered:
        for clause in {expectation.clause for expectation in case.expected.values()}:
            comparisons[clause].record(case, answer)
    return {clause: comparison for clause, comparison in comparisons.items() if comparison.cases}


def exact_comparisons(
    port: Supervisor, operation: Operation, long_runs: list[Case], seed: int, effort: int
) -> list[Comparison]:
    cases = usual_cases(operation, port.precision, seed, effort)
    answers = port.ask(operation, [case.request for case in cases])
    answers += port.ask(operation, [case.request for case in long_runs], patience=PATIENCE)
    comparisons = recorded(
        ExactComparison, port, operation, seed, zip(cases + long_runs, answers, strict=False)
    )
    if "CART-3" in comparisons and comparisons["CART-3"].failed:
        close_in_on_the_limits(comparisons["CART-3"])
    return list(comparisons.values())
