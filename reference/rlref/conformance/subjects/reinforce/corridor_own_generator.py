"""REINFORCE in the corridor, when the draws are the port's own."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rlref.conformance.subjects.reinforce import learner_stages, rule_stages, softmax_stages
from rlref.conformance.subjects.reinforce.corridor_claims import rollout_claims, run_claims
from rlref.conformance.subjects.reinforce.model import Softmax
from rlref.conformance.subjects.shared.draws import Role, Use, start_draws
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.own_generator import Implications, Lending, OwnGenerator
from rlref.conformance.subjects.shared.samples import ORDINALS, Numbers, Sampling, outcomes
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import Measure, calibration, distribution, share
from rlref.core.notation import Array
from rlref.core.softmax import Preferences
from rlref.theory.lengths import length_distribution

OF_THE_POLICY = (
    softmax_stages.logits,
    softmax_stages.probability,
    softmax_stages.floor,
    softmax_stages.is_right_first,
)
OF_AN_UPDATE = (
    rule_stages.returns,
    rule_stages.discount,
    rule_stages.advantage,
    rule_stages.baseline,
    rule_stages.episode_baseline,
    learner_stages.theta_for_pi,
    learner_stages.order,
    learner_stages.rate,
)
LEANING_LEFT, CAP = (0.75, 0.0), 60


def length_measures(model: Model, rows: Array) -> Iterator[Measure]:
    lengths, p = rows[:, 0], model.part(Softmax).prob_right(LEANING_LEFT)
    chances = length_distribution(p, CAP)
    seen = np.searchsorted(np.sort(lengths), np.arange(CAP + 1), side="right") / len(rows)
    yield distribution("lengths", len(rows), float(np.abs(seen - np.cumsum(chances)).max()))
    yield share("impossible lengths", (lengths < 3) | (lengths > CAP), 0)
    yield share("episodes of 3 steps", lengths == 3, chances[3])
    yield share("capped episodes", lengths == CAP, chances[CAP])
    yield share("first actions that are right", rows[:, 1] == 1, p)


def lengths(model: Model) -> Sampling:
    def numbers(given: Record, answer: Record) -> Numbers:
        return len(answer.actions), *answer.actions[:1]

    columns, measures = ("length", "first action"), partial(length_measures, model)
    return Sampling(
        "episodes",
        "RAND-2",
        (LEANING_LEFT, CAP),
        12000,
        columns,
        numbers,
        measures,
        follows=OF_THE_POLICY,
    )


def lopsided(model: Model, theta: Preferences) -> Sampling:
    def actions(given: Record, answer: Record) -> Numbers:
        return tuple(answer.actions)

    def measures(rows: Array) -> Iterator[Measure]:
        yield share("actions that are right", rows == 1, model.part(Softmax).prob_right(theta))

    name = "episodes at a lopsided policy"
    return Sampling(
        name, "RAND-2", (theta, 3), 2000, ORDINALS[:3], actions, measures, follows=OF_THE_POLICY
    )


def own_rollouts(model: Model) -> OwnGenerator:
    return OwnGenerator(
        samples=[lengths(model)],
        stand_ins=[lopsided(model, (0, -5)), lopsided(model, (0, 3))],
        implications=Implications(
            rollout_claims, [((0, 0), cap) for cap in (3, 4, 5, 7, 1000)] * 30, are_complete=True
        ),
        lending=Lending(
            lambda given, answer: (Use(Role.ACTION) for _ in answer.actions),
            [((0.25, 0), 40), ((0, 0.5), 12)],
            ("actions",),
        ),
    )


def learned(inputs: tuple[float, ...], n: int) -> Sampling:
    def numbers(answer: Record) -> Numbers:
        return *answer.p_right[-1:], sum(answer.totals)

    return outcomes(inputs, n, ("the last p_right", "the total reward"), numbers)


def episode_numbers(given: Record, answer: Record) -> Numbers:
    """A row for each episode but the first: π(right) before it, and its length."""
    pairs = zip(answer.p_right, answer.totals[1:], strict=False)
    return [number for p, total in pairs for number in (p, -total)]


def episode_measures(rows: Array) -> Iterator[Measure]:
    p, lengths = rows[:, 0].clip(0, 1), rows[:, 1]
    three, four = p * (1 - p) * p, (p * (1 - p)) ** 2
    for name, chosen in ("any", p >= 0), ("a low", p < 0.3), ("a high", p > 0.7):
        hits, chances = lengths[chosen] <= 4, (three + four)[chosen]
        yield calibration(f"episodes of up to 4 steps at {name} p_right", hits, chances)


def learning_episodes(init_p_right: float) -> Sampling:
    name, inputs = "episodes of a learner", (500, 2**-14, 0, init_p_right, 5)
    columns = ("p_right", "length")
    return Sampling(
        name,
        "RAND-2",
        inputs,
        10,
        columns,
        episode_numbers,
        episode_measures,
        2 * 499,
        follows=OF_AN_UPDATE,
    )


def learning_draws(starts_an_episode: int, given: Record, answer: Record) -> Iterator[Use]:
    for turn, total in enumerate(answer.totals):
        yield from start_draws(starts_an_episode, turn)
        yield from [Use(Role.ACTION, turn)] * int(abs(total))


def own_corridor_runs(model: Model) -> OwnGenerator:
    return OwnGenerator(
        samples=[learned((4, 2**-6, 0, 0.25, 24), 1000), learned((4, 2**-5, 0.25, 0.75, 12), 1000)],
        stand_ins=[
            learning_episodes(0.125),
            learning_episodes(0.875),
            learned((2, 2**-14, 2**-6, 2**-6, 100), 400),
        ],
        implications=Implications(
            run_claims,
            [
                *[(3, 0.05, alpha_w, 0.5, cap) for alpha_w in (0, 0.25) for cap in (3, 5, 8)] * 4,
                *[(1, 0.25, 0, 2**-20, 1000)] * 3,
                (150, 2**-9, 2**-6, 0.3, 1000),
                (1200, 2**-10, 2**-6, 0.5, 4),
            ],
            are_complete=True,
            follows=OF_AN_UPDATE,
        ),
        lending=Lending(
            partial(learning_draws, 0), [(12, 0, 0, 0.5, 12), (12, 1e-6, 0, 0.4, 9)], ("totals",)
        ),
    )
