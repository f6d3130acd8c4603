"""CartPole's starts and a policy's score, when the draws are the port's own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rlref.conformance.subjects.cartpole import start_stages
from rlref.conformance.subjects.cartpole.inputs import COMPONENTS
from rlref.conformance.subjects.cartpole.known_episodes import ALWAYS_LASTING
from rlref.conformance.subjects.cartpole.scripted_episodes import (
    TELLING_LENGTHS,
    acted_on,
    episodes_of,
    played_out,
    scripted_lengths,
)
from rlref.conformance.subjects.cartpole.starts import (
    has_known_starts,
    sampled_shapes,
    start_measures,
)
from rlref.conformance.subjects.shared.claims import Breach, near, whole
from rlref.conformance.subjects.shared.draws import start_draws
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import (
    Implications,
    Lending,
    OwnGenerator,
    Script,
    Scripts,
)
from rlref.conformance.subjects.shared.samples import Numbers, Sampling, outcomes
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.cartpole import TIME_LIMIT

# No start can fall sooner than the first; none that is always pushed left lasts beyond the second.
SHORTEST, LONGEST_PUSHED_LEFT = 8, 11


def own_starts(model: Model) -> OwnGenerator:
    def state(given: Record, answer: Record) -> Numbers:
        return tuple(answer.state)

    measures = partial(start_measures, model)
    exact = Sampling(
        "start states",
        "RAND-1",
        (),
        16000,
        COMPONENTS,
        state,
        measures,
        follows=(start_stages.start_ranges, start_stages.places),
        measured=sampled_shapes,
    )
    return OwnGenerator([exact if has_known_starts(model) else replace(exact, exact=None, n=4000)])


def score_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    if given.theta in {tuple(map(oracle.precision.round, theta)) for theta in ALWAYS_LASTING}:
        yield from near(
            "POL-2", "score", answer.score, TIME_LIMIT, 4 * oracle.precision.eps * TIME_LIMIT
        )
    total, n = answer.score * given.n_episodes, given.n_episodes
    if abs(total - np.rint(total)) <= 8 * oracle.precision.eps * total:
        total = float(np.rint(total))
    longest = TIME_LIMIT if any(given.theta) else LONGEST_PUSHED_LEFT
    yield from whole("POL-2", "score times n_episodes", total, SHORTEST * n, longest * n)


def step_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    yield from played_out("POL-2", given.n_episodes, given, answer)
    lengths = scripted_lengths(given, given.n_episodes)
    for k, steps in enumerate(episodes_of(answer)):
        yield from acted_on("POL-2", given.theta, k, steps[: lengths[k]], oracle)
    score = lengths.mean()
    yield from near("POL-2", "score", answer.score, score, 4 * oracle.precision.eps * score)


def scores(theta: tuple[float, ...], n_episodes: int, n: int) -> Sampling:
    return outcomes((theta, n_episodes), n, ("the score",), lambda answer: [answer.score])


def own_evaluations(model: Model) -> OwnGenerator:
    return OwnGenerator(
        samples=[scores((0.5, 0, 0, -0.25), 2, 1000)],
        stand_ins=[
            scores((-1, 1.5, 6, 2), 3, 120),  # it leaves the track
            scores((0, 0, 0, 0), 5, 400),  # it shows how the scores are combined
            scores((0, 0, 1, 0), 4, 250),
            scores((1, 1, 1, 1), 1, 150),  # it only just holds the pole, so the physics shows
        ],
        implications=Implications(
            score_claims,
            [(theta, n) for theta in ALWAYS_LASTING for n in (1, 10)],
            extreme_inputs=[((0, 0, 0, 0), 1)],
            may_never_end=True,  # with no time limit, the second of these policies never stops
        ),
        lending=Lending(
            lambda given, answer: iter(start_draws(given.n_episodes)),
            [((0, 0, 1, 0), 2), ((1, 0, 0, 0), 10)],
            ("score",),
        ),
        scripts=Scripts(
            step_claims,
            [
                Script(((0.5, -1, 3, 0.25), 3), (30, 50, 41)),
                Script(((0.5, -1, 3, 0.25), 6), TELLING_LENGTHS),
                Script(((-20, 1, 500, -3), 6), TELLING_LENGTHS),
                Script(((0, 0, 0, 0), 10), (500, 500, 500, 7)),
                Script(((1e-9, 1e-9, -1e-8, 1e-9), 120), (3, 4, 9)),
            ],
            lambda given: given.n_episodes,
            are_complete=True,
        ),
    )
