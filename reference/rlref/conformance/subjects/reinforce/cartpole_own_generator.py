"""REINFORCE on CartPole, when the draws are the port's own."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.own_generator import SHORTEST
from rlref.conformance.subjects.cartpole.scripted_episodes import (
    ACTION,
    OBSERVATION,
    TELLING_LENGTHS,
    episodes_of,
    played_out,
    scripted_lengths,
)
from rlref.conformance.subjects.reinforce.cartpole_stages import ZERO_ROWS
from rlref.conformance.subjects.reinforce.corridor_own_generator import learning_draws
from rlref.conformance.subjects.reinforce.error_bounds import BoundedLearner
from rlref.conformance.subjects.reinforce.model import ON_CARTPOLE, Episode, Rates
from rlref.conformance.subjects.shared.claims import Breach, near, whole
from rlref.conformance.subjects.shared.error_bounds import TooClose
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import (
    Implications,
    Lending,
    OwnGenerator,
    Script,
    Scripts,
)
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.samples import Numbers, Sampling, outcomes
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import calibration
from rlref.core.cartpole import START_RANGE, TIME_LIMIT
from rlref.core.notation import RIGHT, Action, Array


def learning_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    yield from near("PG-3", "length of totals", len(answer.totals), given.n_episodes)
    for k, total in enumerate(answer.totals):
        yield from whole("PG-3", f"totals[{k}]", total, SHORTEST, TIME_LIMIT)
    n_steps, left, right = sum(answer.totals), answer.theta[:4], answer.theta[4:]
    if given.gamma == 0 and given.alpha_w <= 1:  # then only starts teach, each by at most this
        reach = given.n_episodes * given.alpha_theta * START_RANGE * (1 + 1000 * FLOAT32.eps)
        yield from near("PG-3", "theta", answer.theta, np.zeros(8), reach)
    if not (given.alpha_theta and n_steps):
        yield from near("PG-3", "theta", answer.theta, np.zeros(8))
    # The two scores are opposite, to within a rounding, at every step.
    largest_step = given.alpha_theta * 10 * max(answer.totals, default=0)
    tolerance = 64 * oracle.precision.eps * n_steps * (largest_step + max(map(abs, answer.theta)))
    yield from near("PG-3", "the left row of theta", left, np.negative(right), tolerance)


def learning_step_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    yield from played_out("PG-3", given.n_episodes, given, answer)
    lengths = scripted_lengths(given, given.n_episodes)
    yield from near("PG-3", "totals", answer.totals, lengths)
    learner = BoundedLearner(oracle, ON_CARTPOLE, ZERO_ROWS)
    played = zip(episodes_of(answer), lengths, strict=True)
    actions: list[Action] = []
    chances: list[float] = []

    def replay() -> Episode:
        steps, length = next(played)
        seen, taken = (
            steps[:length, OBSERVATION].tolist(),
            steps[:length, ACTION].astype(int).tolist(),
        )
        actions.extend(taken)
        chances.extend(map(learner.prob_right, seen))
        return Episode(seen, taken, [1.0] * length)

    with suppress(TooClose):
        list(learner.train(replay, given.n_episodes, Rates.of(given), TIME_LIMIT))
        theta = ON_CARTPOLE.weights(learner.theta)
        tolerance = learner.tolerance(theta, learner.theta_error)
        yield from near("PG-3", "theta", answer.theta, theta, tolerance)
        yield from drawn_from(np.equal(actions, RIGHT), np.array(chances))


def drawn_from(rights: Any, chances: Array) -> Iterator[Breach]:
    unlikelier = np.minimum(chances, 1 - chances)
    against = rights == (chances < 0.5)
    rare = unlikelier < 0.02
    for measure in (
        calibration("actions that are right", rights, chances),
        calibration("actions that are the less likely one", against, unlikelier),
        calibration("actions with a chance below 2%", against[rare], unlikelier[rare]),
    ):
        if measure.failed:
            shares = f"{measure.expected:.4g}", f"{measure.actual:.4g}"
            yield Breach("PG-3", measure.name, *shares, measure.tolerance())


def two_weights(inputs: tuple[float, ...], n: int) -> Sampling:
    columns = ("the total reward", "theta[6]", "theta[7]")
    return outcomes(inputs, n, columns, lambda answer: (sum(answer.totals), *answer.theta[6:]))


def right_row(inputs: tuple[float, ...], n: int) -> Sampling:
    def numbers(answer: Record) -> Numbers:
        right = answer.theta[4:]
        return sum(answer.totals), *right, sum(map(abs, right))

    columns = ("the total reward", *(f"theta[{i}]" for i in range(4, 8)), "the size of theta")
    return outcomes(inputs, n, columns, numbers)


def own_cartpole_runs(model: Model) -> OwnGenerator:
    only_starts_teach = (1, 1, 0, 0)
    return OwnGenerator(
        samples=[two_weights((2, 2**-5, 0.25, 0.875), 250)],
        stand_ins=[
            right_row((1, 1, 0, 0.5), 600),
            right_row((6, 1, 1, 0), 200),  # the baseline leaves nothing to learn after one episode
            right_row((1, 2**-4, 0.5, 1), 600),
            right_row((3, 2**-6, 2**-4, 0.9375), 300),
        ],
        implications=Implications(
            learning_claims, [only_starts_teach] * 10, extreme_inputs=[only_starts_teach]
        ),
        lending=Lending(
            partial(learning_draws, 1), [(4, 0, 0, 0.99), (1, 2**-10, 0, 0.5)], ("totals", "theta")
        ),
        scripts=Scripts(
            learning_step_claims,
            [
                Script((3, 2**-10, 0.1, 0.9), (20, 12, 9)),
                Script((7, 2**-17, 2**-6, 0.99), (*TELLING_LENGTHS, 30)),
                Script((4, 2**-20, 0.5, 1), (600, 500, 30, 499)),
                Script((10, 2**-15, 2**-10, 0.9), (500, 600)),
                Script((8, 0.25, 0, 0.25), (400,)),  # far from even chances, to test the sampling
                Script((5000, 2**-14, 2**-10, 0.99), (2, 1, 3)),
            ],
            lambda given: given.n_episodes,
            are_complete=True,
        ),
    )
