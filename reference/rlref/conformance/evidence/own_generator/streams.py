"""Lending a port that has failed three plain streams, and running each model on the same three.

A loan is made for the oracle's draws, so a port that draws otherwise does not follow it. Here
nothing is assumed but that it takes uniform draws, normal values and starts each in order.
"""

import itertools
from collections.abc import Mapping, Sequence
from functools import cache, partial
from types import SimpleNamespace
from typing import cast

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.answers import Answers
from rlref.conformance.evidence.functions.cases import draws_used, with_draws
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.exact import usual_cases
from rlref.conformance.evidence.own_generator.lending import LentComparison
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.cases import Case
from rlref.conformance.subjects.shared.draws import Role
from rlref.conformance.subjects.shared.inputs import on_grid, tape
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.conformance.targets.functions.model_port import Loop, model_answer
from rlref.conformance.targets.watching.watch import Loan
from rlref.core.cross_entropy import standard_normal
from rlref.core.randomness import Draws

STREAM_LENGTH, MOST_CASES = 1200, 120


class Streams:
    """For one run of a model. `tape` is all that it took, as one stream."""

    def __init__(self, lists: Mapping[Role | None, Sequence[float]]) -> None:
        self.lists = {role: itertools.cycle(numbers) for role, numbers in lists.items()}
        self.tape: list[float] = []

    def random(self, role: Role | None = None) -> float:
        self.tape.append(next(self.lists.get(role) or self.lists[None]))
        return self.tape[-1]

    def for_role(self, role: Role, gain: float) -> Draws:
        return cast(
            Draws, SimpleNamespace(random=partial(self.random, role), for_role=self.for_role)
        )


@cache
def lists_of(seed: int) -> dict[Role | None, tuple[float, ...]]:
    draws = (on_grid(draw) for draw in tape(seed=seed))
    roles = None, Role.RADIUS, Role.START
    return {role: tuple(itertools.islice(draws, STREAM_LENGTH)) for role in roles}


@cache
def loan_of(seed: int) -> Loan:
    lists = lists_of(seed)
    pairs = Loop(lists[Role.RADIUS])
    return Loan(
        lists[None], [standard_normal(pairs) for _ in range(STREAM_LENGTH // 2)], lists[Role.START]
    )


class StreamAnswers(Answers):
    """It speaks for every comparison of its operation, if a model gives all its answers."""

    has_own_draws = is_a_second_opinion = True

    def __init__(self, context: Context, comparisons: Sequence[Comparison]) -> None:
        cases = usual_cases(context.operation, context.oracle, context.seed, context.effort)
        short = [case for case in cases if draws_used(case) < STREAM_LENGTH / 4][:MOST_CASES]
        self.lists: dict[int, Mapping[Role | None, Sequence[float]]] = {}
        answered = []
        for k, case in enumerate(short):
            answer = context.try_out(case.request | {"draws": loan_of(k % 8)})
            if not isinstance(answer, dict) or max(answer["taken"]) >= STREAM_LENGTH / 2:
                continue
            _, normals, starts = answer["taken"]
            own_lists = {Role.RADIUS: normals, Role.START: starts, None: True}
            lists = {role: each for role, each in lists_of(k % 8).items() if own_lists[role]}
            if own := self.case_on(context, case, lists, context.oracle.model):
                self.lists[id(own)] = lists
                answered.append((own, answer))
        super().__init__(context, answered, LentComparison)
        self.own_comparisons, self.comparisons = self.comparisons, comparisons

    @staticmethod
    def case_on(
        context: Context, case: Case, lists: Mapping[Role | None, Sequence[float]], model: Model
    ) -> Case | None:
        streams = Streams(lists)
        model_answer(model, context.operation, case.request, streams)
        own = with_draws(
            context.operation, case, tape(*streams.tape), Oracle(model, context.oracle.precision)
        )
        return own and Case(
            own.request, {name: each for name, each in own.expected.items() if name != "used"}
        )

    def draws_for(self, case: Case) -> Draws:
        return Streams(self.lists[id(case)])

    def own_case(self, case: Case, model: Model) -> Case | None:
        return self.case_on(self.context, case, self.lists[id(case)], model)

    def example(self, comparison: Comparison, model: Model, deviation: Deviation) -> Example:
        clauses = {part.clause for part in self.broken(model.without(deviation))}
        failed = [each for each in self.own_comparisons if each.failed and each.clause in clauses]
        if not failed:
            return comparison.example()
        own = min(failed, key=lambda each: each.clause not in deviation.alternative.clauses)
        return super().example(own, model, deviation)
