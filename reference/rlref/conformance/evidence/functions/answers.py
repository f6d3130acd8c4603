"""A port's answers to exact cases, as a witness."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import itemgetter

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.cases import make_case, with_draws
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.distance import (
    DRAWS_WEIGHT,
    UNSURE,
    field_distances,
    is_excused,
    is_lost,
    is_open,
)
from rlref.conformance.evidence.functions.exact import (
    MOST_RANKED,
    PATIENCE,
    ExactComparison,
    recorded,
    usual_cases,
)
from rlref.conformance.evidence.functions.examples import is_degenerate
from rlref.conformance.evidence.functions.long_runs import sendable_long_runs
from rlref.conformance.evidence.functions.solving import solutions
from rlref.conformance.evidence.functions.telling import (
    LARGEST_TELLING,
    STEPS_FOR_A_NUMBER,
    evenly,
    numbers_in,
    telling_cases,
)
from rlref.conformance.evidence.functions.vectors import reference_vectors
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.witness import Part, Witness
from rlref.conformance.subjects.cartpole import motion_stages
from rlref.conformance.subjects.shared.cases import (
    Answer,
    Answered,
    Case,
    is_unsupported,
    wrong_fields,
)
from rlref.conformance.subjects.shared.draw_stages import counts_its_draws
from rlref.conformance.subjects.shared.inputs import Inputs
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.stages import Alternative, Deviation, Model
from rlref.conformance.subjects.usage import GYM, stages_of
from rlref.conformance.targets.functions.model_port import Loop, model_answer
from rlref.core.randomness import Draws

# In steps of episodes: for one answer of a model, and for the whole search.
LONGEST_RUN, MOST_STEPS = 100_000, 1_500_000
FEW_STEPS = 200  # in all the telling cases, which are then as quick as any
CASES_TO_SOLVE = CASES_TO_GUESS = 3
MOST_UNSURE = 0.6
MOST_UNFAIR = 0.25  # the share of cases that may be too close to call for a model that fits


class Answers(Witness):
    def __init__(
        self,
        context: Context,
        answered: Iterable[Answered],
        kind: type[ExactComparison] = ExactComparison,
    ) -> None:
        self.context, self.operation, self.kind = context, context.operation.name, kind
        self.answered = [
            context.operation.as_read(case, answer)
            for case, answer in answered
            if not is_unsupported(answer)
        ]
        self.smallest_wrong: dict[tuple[Model, int], list[tuple[Answered, float]]] = {}
        self.steps_spent = 0
        self.eps = context.oracle.precision.eps
        self.comparisons: Sequence[Comparison] = recorded(kind, context, self.answered)

    @cached_property
    def steps(self) -> dict[int, int]:
        """That the oracle plays in each case, by the case's identity."""
        oracle, steps = self.context.oracle.model, {}
        for answered in self.answered:
            if numbers_in(answered[0]) <= LARGEST_TELLING:
                before = self.steps_spent
                self.modelled(answered[0], oracle)
                steps[id(answered[0])] = self.steps_spent - before
        return steps

    def size(self, answered: Answered) -> int:
        return numbers_in(answered[0]) + self.steps.get(id(answered[0]), 0) // STEPS_FOR_A_NUMBER

    @property
    def is_costly(self) -> bool:
        return sum(self.steps.get(id(case), LONGEST_RUN) for case, _ in self.telling) > FEW_STEPS

    def alternatives(self) -> Sequence[Alternative]:
        """The likeliest first, in case the steps run out."""
        return sorted(
            super().alternatives(),
            key=lambda each: (each.stage in vars(motion_stages).values(), not each.is_choice),
        )

    def ask_too(self, inputs: Inputs) -> Answer | None:
        case = make_case(self.context.operation, inputs, self.context.oracle)
        if case is None or not (answers := self.context.ask([case.request])):
            return None
        if is_unsupported(answers[0]):
            return None
        self.answered.append(self.context.operation.as_read(case, answers[0]))
        return self.answered[-1][1]

    def follow_up(self) -> None:
        self.context.operation.follow_up(self.ask_too)
        self.comparisons = recorded(self.kind, self.context, self.answered)

    @cached_property
    def telling(self) -> list[Answered]:
        return telling_cases(self.answered, self.size)

    def draws_for(self, case: Case) -> Draws:
        return Loop(case.request.get("draws", ()))

    def modelled(self, case: Case, model: Model) -> Answer:
        before = model.steps_played
        with model.limited_to(LONGEST_RUN):
            answer = model_answer(model, self.context.operation, case.request, self.draws_for(case))
        self.steps_spent += model.steps_played - before
        return answer

    @cached_property
    def is_mostly_lost(self) -> bool:
        """Then any model that divides by zero would seem to explain it."""
        return sum(itertools.starmap(is_lost, self.answered)) > MOST_UNSURE * len(self.answered)

    def distances(self, answered: Answered, model: Model) -> dict[str, float] | None:
        """By field; None if the model neither agrees nor disagrees."""
        case, answer = answered
        if self.is_mostly_lost and is_lost(case, answer):
            return dict.fromkeys(case.expected, 1.0)
        modelled = self.modelled(case, model)
        if is_excused(case, answer, modelled):
            return {} if is_lost(case, answer) else None
        distances = field_distances(case, answer, modelled, self.eps)
        if distances and not model[counts_its_draws]():
            distances.pop("used", None)
        return distances

    def distance_on(self, cases: Iterable[Answered], model: Model, most: float) -> float:
        total = 0.0
        for answered in cases:
            if (distances := self.distances(answered, model)) is None:
                total += UNSURE * len(answered[0].expected)
            elif distances:
                total += sum(distances.values()) - (1 - DRAWS_WEIGHT) * distances.get("used", 0)
            if total > most:
                break
        return total

    def distance(self, model: Model, most: float = math.inf) -> float:
        return self.distance_on(self.telling, model, most)

    def whole_distance(self, model: Model, most: float = math.inf) -> float:
        small = (each for each in self.answered if self.size(each) <= LARGEST_TELLING)
        return self.distance_on(small, model, most)

    def promises(self, model: Model, other: Model) -> bool:
        """A costly model must come nearer on one of the smallest cases that are still wrong."""
        if self.steps_spent > MOST_STEPS and other.picks.keys() != model.picks.keys():
            return False
        if not self.is_costly:
            return True
        key = model, len(self.telling)
        if key not in self.smallest_wrong:
            distances = ((each, self.distance_on([each], model, math.inf)) for each in self.telling)
            wrong = (pair for pair in distances if pair[1] > UNSURE * len(pair[0][0].expected))
            self.smallest_wrong[key] = list(itertools.islice(wrong, CASES_TO_GUESS))
        return any(
            self.distance_on([each], other, math.inf) < distance
            for each, distance in self.smallest_wrong[key]
        )

    def needs(self, model: Model, deviation: Deviation) -> bool:
        """These cases were made for the oracle, so the port may have to be asked the others."""
        if super().needs(model, deviation):
            return True
        context = replace(
            self.context, oracle=Oracle(model.without(deviation), self.context.oracle.precision)
        )
        cases = usual_cases(context.operation, context.oracle, context.seed, context.effort)
        if any(is_open(self.modelled(case, model)) for case in cases):  # it might never answer
            return True
        return any(
            each.failed
            for each in exact_answers(context, sendable_long_runs(context)[0]).comparisons
        )

    def own_case(self, case: Case, model: Model) -> Case | None:
        """The case with the model's own answers and tolerances, if it is fair to the model."""
        operation, oracle = self.context.operation, Oracle(model, self.context.oracle.precision)
        if not operation.random:
            return make_case(operation, list(case.request.values()), oracle)
        return with_draws(operation, case, itertools.cycle(case.request["draws"]), oracle)

    def failures(self, model: Model, cases: Sequence[Answered]) -> Iterator[tuple[Answered, Case]]:
        """Each that the model gets wrong, with what the model expects of it."""
        unfair, unsure = [], []
        for case, answer in cases:
            distances = self.distances((case, answer), model)
            if distances is None:
                unsure.append((case, answer))
            elif distances and (own := self.own_case(case, model)) is None:
                unfair.append((case, answer))
            elif distances and own:
                expected = {
                    name: own.expected[name]._replace(clause=each.clause)
                    for name, each in case.expected.items()
                    if name in own.expected
                }
                if wrong_fields(own := Case(case.request, expected), answer):
                    yield (case, answer), own
        if len(unfair) > MOST_UNFAIR * (len(cases) - len(unsure)):
            yield from (
                ((case, answer), case) for case, answer in unfair if wrong_fields(case, answer)
            )
        # A model that leaves nearly everything open has reproduced nothing.
        if len(unsure) > MOST_UNSURE * len(cases):
            yield from (
                ((case, answer), case) for case, answer in unsure if wrong_fields(case, answer)
            )

    def broken(self, model: Model) -> set[Part]:
        return {
            Part(own.expected[name].clause, name)
            for (_, answer), own in self.failures(model, self.telling)
            for name in wrong_fields(own, answer)
        }

    def residue(self, model: Model) -> Sequence[Comparison]:
        if model == self.context.oracle.model:
            found = [
                ((case, answer), case)
                for case, answer in self.answered
                if wrong_fields(case, answer)
            ]
        else:
            found = list(
                itertools.islice(self.failures(model, sorted(self.answered, key=self.size)), 40)
            )
        known = {id(case) for case, _ in self.telling}
        new = [answered for answered, _ in found if id(answered[0]) not in known]
        self.telling += evenly(
            sorted(new, key=self.size)[:12],
            4 if new and self.size(new[0]) <= LARGEST_TELLING else 1,
        )
        context = replace(self.context, oracle=Oracle(model, self.context.oracle.precision))
        comparisons = recorded(self.kind, context, [(own, answer) for (_, answer), own in found])
        return [each for each in comparisons if each.failed]

    def measured(self, model: Model) -> Iterator[Sequence[Deviation]]:
        operation = self.context.operation
        yield from operation.measured(self.answered, Oracle(model, self.context.oracle.precision))
        if not operation.solves_for_numbers or self.steps_spent > MOST_STEPS:
            return
        unexplained = [
            (case, answer)
            for case, answer in self.telling
            if isinstance(answer, dict)
            and set(self.distances((case, answer), model) or ()) - {"used"}
        ]
        ordinary = [each for each in unexplained if not is_degenerate(each[0])]
        chosen = {
            id(each[0]): each for each in [*unexplained[:1], *evenly(ordinary, CASES_TO_SOLVE - 1)]
        }
        for alternative in self.alternatives():
            if self.is_costly and alternative.stage in stages_of(GYM):
                continue  # the length of an episode does not move smoothly with anything
            parameter = alternative.parameter
            if (
                parameter
                and 1 in parameter.sizes
                and not parameter.is_whole
                and parameter.is_smooth
            ):
                yield from (
                    [each]
                    for each in solutions(
                        alternative, model, self.modelled, chosen.values(), self.eps
                    )
                )

    def example(self, comparison: Comparison, model: Model, deviation: Deviation) -> Example:
        assert isinstance(comparison, ExactComparison)
        others, alone = model.without(deviation), self.context.oracle.model.also(deviation)
        ranked = sorted(comparison.wrong[:MOST_RANKED], key=comparison.oddness)
        shown = []
        for case, answer in [each for each in ranked if self.size(each) <= LARGEST_TELLING][:30]:
            wrong = comparison.wrong_here(case, answer)
            if names := [
                name for name in self.distances((case, answer), others) or () if name in wrong
            ]:
                is_mixed = names[0] in (self.distances((case, answer), alone) or ())
                shown.append(
                    ((*comparison.oddness((case, answer))[:2], is_mixed), case, answer, names[0])
                )
                if not is_mixed:
                    break
        if not shown:
            return comparison.shown(*min(ranked, key=self.size))
        _, case, answer, name = min(shown, key=itemgetter(0))
        return comparison.shown(case, answer, name)


def unexcused(context: Context) -> Iterator[Answered]:
    """Where the oracle overflows, a port may do so too or get through, but nothing else."""
    operation, model, precision = context.operation, context.oracle.model, context.oracle.precision

    def modelled(case: Case, model: Model) -> Answer:
        with np.errstate(all="ignore"):
            return model_answer(model, operation, case.request, Loop(case.request.get("draws", ())))

    for case in reference_vectors(context) if model.deviations else ():
        if numbers_in(case) > LARGEST_TELLING:
            continue
        if is_lost(case, due := modelled(case, model)) and not is_open(due):
            for answer in context.ask([case.request]):
                others = (modelled(case, model.without(each)) for each in model.deviations)
                gets_through = any(
                    not field_distances(case, answer, other, precision.eps) for other in others
                )
                if not (gets_through or is_excused(case, answer, due)):
                    yield case, answer


def exact_answers(context: Context, long_runs: list[Case]) -> Answers:
    cases = usual_cases(context.operation, context.oracle, context.seed, context.effort)
    answers = context.ask([case.request for case in cases])
    answers += context.ask([case.request for case in long_runs], patience=PATIENCE)
    answered = [*zip(cases + long_runs, answers, strict=False), *unexcused(context)]
    witness = Answers(context, answered)
    if context.oracle.model.deviations or any(each.failed for each in witness.comparisons):
        witness.follow_up()
    return witness
