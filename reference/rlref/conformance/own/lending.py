"""The taped cases, put to Python code that has a generator of its own, by lending it their draws.

A port may take its draws in any order. So it is held to the cases only once it has been seen to
follow the loan, and then it passes if it gives the reference's answers under any one reading.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.checks.cases import Case, make_case, unrolled, wrong_fields
from rlref.conformance.checks.exact import (
    PATIENCE,
    Answered,
    ExactTrial,
    as_example,
    recorded,
    usual_cases,
)
from rlref.conformance.checks.vectors import PICKED, stored_long_runs, stored_vectors
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.operations.fields import Values
from rlref.conformance.operations.grid import GRID, on_grid
from rlref.conformance.operations.operation import Operation, Record
from rlref.conformance.operations.picker import tape
from rlref.conformance.operations.precision import Precision
from rlref.conformance.own.readings import Reading, counts, readings
from rlref.conformance.own.roles import USES, Role, Use
from rlref.conformance.ports.port import Answer, Refusal
from rlref.conformance.ports.supervisor import Supervisor
from rlref.conformance.result import Cause, Example
from rlref.conformance.trial import Trial
from rlref.conformance.watching.watch import Loan

MOST_ROUNDS, MOST_SEEDS = 10, 200
N_PLAIN_CASES, MATCHES_NEEDED, EARLY_TRIES = 10, 2, 5
RISING, FALLING = (1, 2, 3, 4, 5, 6, 7, 8), (8, 7, 6, 5, 4, 3, 2, 1)


class Plain(NamedTuple):
    """Runs that show the order of a port's draws, at parameters that hide most faults."""

    fields: tuple[str, ...]  # any one of these, near the reference's, shows that a loan is followed
    inputs: Sequence[tuple[Any, ...]]


PLAIN = {
    "corridor_rollout": Plain(("actions",), [((0.25, 0), 40), ((0, 0.5), 12)]),
    "reinforce_corridor": Plain(("totals",), [(8, 0, 0, 0.5, 1000), (12, 1e-6, 0, 0.4, 9)]),
    "evaluate_policy": Plain(("score",), [((0, 0, 1, 0), 2), ((1, 0, 0, 0), 10)]),
    "annealed_search": Plain(("candidates",), [(3, 4, 1, 1, FALLING), (3, 4, 1, 1, RISING)]),
    "metropolis_search": Plain(
        ("candidates",), [(3, 5, 1, 1, 1, 1, FALLING), (3, 5, 1, 1, 1, 1, (1, 2, 1, 3, 2, 4))]
    ),
    "cross_entropy_search": Plain(
        ("candidates",), [(3, 1, 4, 2, 1, 0, 25, RISING), (3, 2, 4, 4, 1, 0.5, 25, FALLING)]
    ),
    "simulated_annealing": Plain(("theta",), [(3, 2, 1, 1), (2, 10, 1, 0.9), (4, 1, 1, 0.9)]),
    "metropolis_annealing": Plain(
        ("theta",), [(3, 2, 1, 1, 1, 1), (2, 10, 1, 0.9, 10, 0.95), (4, 1, 1, 0.9, 1, 1)]
    ),
    "cross_entropy_method": Plain(
        ("theta",), [(1, 5, 1, 1, 0, 25), (1, 3, 3, 1, 0.5, 25), (2, 5, 2, 1, 0.5, 25)]
    ),
    "reinforce_cartpole": Plain(("totals", "theta"), [(4, 0, 0, 0.99), (1, 2**-10, 0, 0.5)]),
}


@dataclass(frozen=True)
class LentCase:
    case: Case
    uses: list[Use]

    @property
    def draws(self) -> Sequence[float]:
        return tuple(self.case.request["draws"])

    @property
    def is_order_free(self) -> bool:
        return order_free(self.uses, self.draws) == list(self.draws)

    def request(self, reading: Reading) -> Values:
        return self.case.request | {"draws": reading.loan(self.uses, self.draws)}


def uses_in(operation: Operation, case: Case, answer: Values) -> list[Use]:
    return list(USES[operation.name](Record(**case.request), Record(**answer)))


def order_free(uses: list[Use], draws: Sequence[float]) -> list[float]:
    """Draws that any generator could give, with a start's four alike, so that no order matters."""
    fair, n_start_draws = list(draws), 0
    for i, use in enumerate(uses):
        if use.role is Role.RADIUS:
            fair[i] = min(max(fair[i], 1 / GRID**2), 1 - 1 / GRID)
        elif use.role is Role.START and n_start_draws % 4:
            fair[i] = fair[i - 1]
        elif use.role is not Role.ANGLE:
            fair[i] = on_grid(fair[i])
        n_start_draws += use.role is Role.START
    return fair


def as_lent(operation: Operation, case: Case) -> LentCase:
    truth = {name: expectation.value for name, expectation in case.expected.items()}
    judged = {name: each for name, each in case.expected.items() if name != "used"}
    written_out = Case(case.request | {"draws": unrolled(case)}, judged)
    return LentCase(written_out, uses_in(operation, written_out, truth))


def lendable(operation: Operation, case: Case | None, precision: Precision) -> LentCase | None:
    """The case again, on order-free draws. A changed start moves the draws after it, so repeat."""
    for _ in range(MOST_ROUNDS):
        if case is None:
            break
        lent = as_lent(operation, case)
        if lent.is_order_free:
            return lent
        inputs = [*list(case.request.values())[:-1], tape(*order_free(lent.uses, lent.draws))]
        case = make_case(operation, inputs, precision)
    return None


@lru_cache(maxsize=2 * len(OPERATIONS))
def plain_cases(operation: Operation, precision: Precision) -> list[LentCase]:
    fields, inputs = PLAIN[operation.name]

    def is_telling(lent: LentCase) -> bool:
        return any(np.any(lent.case.expected[name].value) for name in fields) and len(lent.uses) > 7

    def cases_of(each: tuple[Any, ...]) -> Iterator[LentCase]:
        made = (make_case(operation, (*each, tape(seed=k)), precision) for k in range(MOST_SEEDS))
        lent = (lendable(operation, case, precision) for case in made)
        return (case for case in lent if case and is_telling(case))

    in_turn = itertools.chain.from_iterable(zip(*map(cases_of, inputs), strict=False))
    return list(itertools.islice(in_turn, N_PLAIN_CASES))


@lru_cache(maxsize=2 * len(OPERATIONS))
def lent_cases(
    operation: Operation, precision: Precision, seed: int, effort: int
) -> list[LentCase]:
    cases = usual_cases(operation, precision, seed, effort)
    lent = (lendable(operation, case, precision) for case in cases)
    return [*plain_cases(operation, precision), *filter(None, lent)]


@lru_cache(maxsize=2 * len(OPERATIONS))
def long_cases(operation: Operation, precision: Precision) -> tuple[list[LentCase], list[LentCase]]:
    """The long runs whose draws are order-free, and those that need a start's in order."""
    free: list[LentCase] = []
    ordered: list[LentCase] = []
    for case in stored_long_runs(operation, precision):
        lent = as_lent(operation, case)
        (free if lent.is_order_free else ordered).append(lent)
    return free, ordered


def is_near(field: str, actual: Any, expected: Any) -> bool:
    if np.shape(actual) != np.shape(expected) or field in ("actions", "totals"):
        return bool(actual == expected)
    return bool(np.linalg.norm(np.subtract(actual, expected)) < 0.2 * np.linalg.norm(expected))


@dataclass(frozen=True)
class Lender:
    port: Supervisor
    operation: Operation

    def took_its_share(self, lent: LentCase, reading: Reading, answer: Values) -> bool:
        """Whether the port took as many draws as the run that it reports would need."""
        uses = lent.uses
        if "totals" in answer:
            if not np.abs(answer["totals"]).sum() < 10 * len(uses):
                return False
            uses = uses_in(self.operation, lent.case, answer)
        return bool(answer["taken"] == counts(reading.loan(uses, [0.5] * len(uses))))

    def follows(self, reading: Reading) -> bool:
        """Whether the port's answers go with the loan, rightly or nearly so."""
        fields, matches = PLAIN[self.operation.name].fields, 0
        for tried, lent in enumerate(plain_cases(self.operation, self.port.precision), 1):
            answer = self.port.try_out(self.operation, lent.request(reading))
            if isinstance(answer, dict) and self.took_its_share(lent, reading, answer):
                expected = lent.case.expected
                matches += any(is_near(name, answer[name], expected[name].value) for name in fields)
            if matches == MATCHES_NEEDED or (tried == EARLY_TRIES and not matches):
                break
        return matches == MATCHES_NEEDED

    def is_fair(self, lent: LentCase, reading: Reading, answer: Answer) -> bool:
        """A port may leave out a draw that cannot matter, which puts those after it out of step."""
        if isinstance(answer, Refusal) or not wrong_fields(lent.case, answer):
            return True
        may_skip = self.operation.has_idle_draws(Record(**lent.case.request))
        return not may_skip or self.took_its_share(lent, reading, answer)

    def answers(self, cases: list[LentCase], reading: Reading) -> list[tuple[LentCase, Answer]]:
        requests = [lent.request(reading) for lent in cases]
        answered = zip(
            cases, self.port.ask(self.operation, requests, patience=PATIENCE), strict=False
        )
        return [(lent, answer) for lent, answer in answered if self.is_fair(lent, reading, answer)]

    def is_right(self, lent: LentCase, reading: Reading) -> bool:
        answer = self.port.try_out(self.operation, lent.request(reading))
        return answer is not None and not wrong_fields(lent.case, answer)


def failures(answered: list[tuple[LentCase, Answer]]) -> list[LentCase]:
    return [lent for lent, answer in answered if wrong_fields(lent.case, answer)]


def distinct(candidates: Iterator[Reading], cases: Sequence[LentCase]) -> list[Reading]:
    """One of each group of readings that lend the same in all these cases."""
    found: dict[tuple[Any, ...], Reading] = {}
    for reading in candidates:
        found.setdefault(tuple(reading.loan(c.uses, c.draws) for c in cases), reading)
    return list(found.values())


def first_look(port: Supervisor, operation: Operation) -> Values | None:
    """What the port does when it is lent some of everything, if it can be watched at all."""
    lent = plain_cases(operation, port.precision)[0]
    reading = next(readings(set(), takes_normals=True, takes_starts=True))
    answer = port.try_out(operation, lent.request(reading))
    return answer if isinstance(answer, dict) else None


def is_taped(port: Supervisor, operation: Operation) -> bool:
    """Whether a function that takes `rng` draws only as a tape can serve. Else it is its own."""
    case = max(stored_vectors(operation, port.precision)[-PICKED:], key=draws_in)
    answer = port.try_out(operation, case.request | {"draws": Loan(case.request["draws"])})
    return not isinstance(answer, dict) or bool(answer["is_taped"])


def draws_in(case: Case) -> int:
    return len(case.request["draws"])


@dataclass(eq=False)
class LentTrial(ExactTrial):
    def example(self) -> Example:
        case, answer = min(self.wrong, key=self.length)
        example = as_example(self.subject, case, answer, self.clause)
        example.inputs["lent"] = "these draws stood in for the port's own generator"
        return example

    @cached_property
    def quickest_first(self) -> list[Answered]:
        """Once an episode's length differs, a suspect's one tape and the port's loan part ways."""
        return [each for each in super().quickest_first if "totals" not in wrong_fields(*each)]

    def hint(self) -> Cause | None:
        return self.small_errors()


def lent_trials(
    port: Supervisor, operation: Operation, seen: Values, seed: int, effort: int
) -> list[Trial]:
    """There are none if the port follows the loan under no reading."""
    lender, plain = Lender(port, operation), plain_cases(operation, port.precision)
    _, normals_taken, starts_taken = seen["taken"]
    roles = {use.role for use in plain[0].uses}
    possible = list(readings(roles, normals_taken > 0, starts_taken > 0))
    reading = next(filter(lender.follows, distinct(iter(possible), plain[:EARLY_TRIES])), None)
    if reading is None or not any(seen["taken"]):
        return []

    free, ordered = long_cases(operation, port.precision)
    cases = lent_cases(operation, port.precision, seed, effort) + free
    if ordered:  # the first is a short one, which shows the order of a start's draws
        orders = (reading._replace(components=each) for each in itertools.permutations(range(4)))
        if shown := next((each for each in orders if lender.is_right(ordered[0], each)), None):
            reading, cases = shown, cases + ordered
    answered = lender.answers(cases, reading)
    # The plain cases may not have told this reading from the port's true one.
    shortest = sorted(failures(answered), key=lambda lent: len(lent.uses))[:3]
    others = (each._replace(components=reading.components) for each in possible)
    for other in distinct(others, [*plain[:2], *shortest]) if shortest else ():
        if all(lender.is_right(lent, other) for lent in shortest) and lender.follows(other):
            answered = min(answered, lender.answers(cases, other), key=lambda a: len(failures(a)))
            if not failures(answered):
                break
    pairs = [(lent.case, answer) for lent, answer in answered]
    return list(recorded(LentTrial, port, operation, seed, pairs).values())
