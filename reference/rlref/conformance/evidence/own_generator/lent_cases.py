"""The taped cases again, on draws that any generator could give in any order."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.evidence.functions.cases import Case, make_case, unrolled
from rlref.conformance.evidence.functions.exact import usual_cases
from rlref.conformance.evidence.functions.vectors import stored_long_runs
from rlref.conformance.evidence.own_generator.readings import Reading
from rlref.conformance.evidence.own_generator.roles import USES, Role, Use
from rlref.conformance.subjects import OPERATIONS
from rlref.conformance.subjects.searches.annealing.operations import walk
from rlref.conformance.subjects.searches.operations import Episodes
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import GRID, on_grid, tape
from rlref.conformance.subjects.shared.operation import Operation, Record
from rlref.conformance.subjects.shared.precision import Precision

MOST_ROUNDS, MOST_SEEDS = 10, 200
N_PLAIN_CASES = 10
RISING, FALLING = (1, 2, 3, 4, 5, 6, 7, 8), (8, 7, 6, 5, 4, 3, 2, 1)


class Plain(NamedTuple):
    """Runs that show the order of a port's draws, at parameters that hide most faults."""

    fields: tuple[str, ...]  # any one of these, near the reference's, shows that a loan is followed
    inputs: Sequence[tuple[Any, ...]]


PLAIN = {
    "corridor_rollout": Plain(("actions",), [((0.25, 0), 40), ((0, 0.5), 12)]),
    "reinforce_corridor": Plain(("totals",), [(12, 0, 0, 0.5, 12), (12, 1e-6, 0, 0.4, 9)]),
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


def ends_on_its_best(lent: LentCase) -> bool:
    """For a climb on CartPole, whose result otherwise shows nothing of its later draws."""
    given = Record(**lent.case.request)
    if not hasattr(given, "n_eval_episodes"):
        return True
    episodes = Episodes(given.draws, given.n_eval_episodes)
    *_, before, last = walk(episodes, 4, given, episodes.tape)
    return last.best_score > before.best_score


@lru_cache(maxsize=2 * len(OPERATIONS))
def plain_cases(operation: Operation, precision: Precision) -> list[LentCase]:
    fields, inputs = PLAIN[operation.name]

    def is_telling(lent: LentCase) -> bool:
        moved = any(np.any(lent.case.expected[name].value) for name in fields)
        # With no loss, a port that decides losses by some other sampler would seem to follow.
        gains = [use.gain for use in lent.uses if use.role is Role.ACCEPTANCE]
        has_a_loss = min(gains, default=-1) < 0
        return moved and has_a_loss and len(lent.uses) > 7 and ends_on_its_best(lent)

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


def with_only_noise(operation: Operation, lent: LentCase, precision: Precision) -> LentCase | None:
    """The case again with one value for every start and acceptance, so their order is moot."""
    pairs = list(zip(lent.uses, lent.draws, strict=False))
    start = next(draw for use, draw in pairs if use.role is Role.START)
    draws = [start if use.role in (Role.START, Role.ACCEPTANCE) else draw for use, draw in pairs]
    inputs = [*list(lent.case.request.values())[:-1], tape(*draws)]
    return lendable(operation, make_case(operation, inputs, precision), precision)
