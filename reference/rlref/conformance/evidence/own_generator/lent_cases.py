"""The taped cases again, on draws that any generator could give in any order."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from rlref.conformance.evidence.functions.cases import make_case, unrolled, with_draws
from rlref.conformance.evidence.functions.exact import usual_cases
from rlref.conformance.evidence.functions.long_runs import long_runs
from rlref.conformance.evidence.own_generator.readings import Reading
from rlref.conformance.subjects.shared.cases import Case
from rlref.conformance.subjects.shared.draws import Role, Use
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import GRID, Inputs, on_grid, tape
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import Lending
from rlref.conformance.subjects.table import OPERATIONS

MOST_ROUNDS, MOST_SEEDS = 10, 200
N_PLAIN_CASES = 10


@dataclass(frozen=True)
class LentCase:
    case: Case
    uses: list[Use]

    @property
    def draws(self) -> Sequence[float]:
        return tuple(self.case.request["draws"])

    @cached_property
    def is_order_free(self) -> bool:
        return order_free(self.uses, self.draws) == list(self.draws)

    def request(self, reading: Reading) -> Values:
        return self.case.request | {"draws": reading.loan(self.uses, self.draws)}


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


@dataclass(frozen=True)
class LentCases:
    """Those of one operation."""

    operation: Operation
    oracle: Oracle
    lending: Lending

    def uses_in(self, case: Case, answer: Values) -> list[Use]:
        return list(self.lending.uses(Record(**case.request), Record(**answer)))

    def as_lent(self, case: Case) -> LentCase:
        truth = {name: expectation.value for name, expectation in case.expected.items()}
        judged = {name: each for name, each in case.expected.items() if name != "used"}
        written_out = Case(case.request | {"draws": unrolled(case)}, judged)
        return LentCase(written_out, self.uses_in(written_out, truth))

    def lendable(self, case: Case | None) -> LentCase | None:
        """The case again, on order-free draws. A changed start moves those after it, so repeat."""
        for _ in range(MOST_ROUNDS):
            if case is None:
                break
            lent = self.as_lent(case)
            if lent.is_order_free:
                return lent
            draws = tape(*order_free(lent.uses, lent.draws))
            case = with_draws(self.operation, case, draws, self.oracle)
        return None

    def is_telling(self, lent: LentCase) -> bool:
        moved = any(np.any(lent.case.expected[name].value) for name in self.lending.plain_fields)
        # With no loss, a port that decides losses by some other sampler would seem to follow.
        gains = [use.gain for use in lent.uses if use.role is Role.ACCEPTANCE]
        has_a_loss = min(gains, default=-1) < 0
        is_long_enough = len(lent.uses) > 7
        return (
            moved
            and has_a_loss
            and is_long_enough
            and self.lending.is_telling(Record(**lent.case.request))
        )

    @cached_property
    def plain(self) -> list[LentCase]:
        def cases_of(inputs: Inputs) -> Iterator[LentCase]:
            for seed in range(MOST_SEEDS):
                case = make_case(self.operation, (*inputs, tape(seed=seed)), self.oracle)
                if (lent := self.lendable(case)) and self.is_telling(lent):
                    yield lent

        in_turn = zip(*map(cases_of, self.lending.plain_inputs), strict=False)
        return list(itertools.islice(itertools.chain.from_iterable(in_turn), N_PLAIN_CASES))

    @cached_property
    def long(self) -> list[LentCase]:
        return [self.as_lent(case) for case in long_runs(self.operation, self.oracle)]

    def usual(self, seed: int, effort: int) -> list[LentCase]:
        cases = usual_cases(self.operation, self.oracle, seed, effort)
        return [*self.plain, *filter(None, map(self.lendable, cases))]

    def with_only_noise(self, lent: LentCase) -> LentCase | None:
        """The case again with one value for every start and acceptance, so their order is moot."""
        pairs = list(zip(lent.uses, lent.draws, strict=False))
        start = next(draw for use, draw in pairs if use.role is Role.START)
        draws = [
            start if use.role in (Role.START, Role.ACCEPTANCE) else draw for use, draw in pairs
        ]
        return self.lendable(with_draws(self.operation, lent.case, tape(*draws), self.oracle))


@lru_cache(maxsize=2 * len(OPERATIONS))
def lent_cases(operation: Operation, oracle: Oracle, lending: Lending) -> LentCases:
    return LentCases(operation, oracle, lending)
