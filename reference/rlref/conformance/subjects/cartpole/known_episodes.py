"""Long episodes whose length does not depend on rounding, though their actions do.

No error bound can follow such an episode. The tests hold each entry to many simulated episodes,
with errors in θ and in every step that are far larger than float32's.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlref.conformance.subjects.cartpole import (
    episode_stages,
    motion_stages,
    policy_stages,
    start_stages,
)
from rlref.conformance.subjects.cartpole.model import Evaluation, Physics
from rlref.conformance.subjects.shared.draws import LabelledTape
from rlref.conformance.subjects.shared.inputs import GRID
from rlref.conformance.subjects.shared.stages import Model, alternatives_in
from rlref.core.notation import RIGHT
from rlref.public.randomness import Tape

Weights = tuple[float, float, float, float]


# The alternatives that can change how an episode goes.
OF_EPISODES = frozenset(alternatives_in(motion_stages, episode_stages, start_stages, policy_stages))


class KnownEpisode(NamedTuple):
    """It holds for any positive multiple of θ, and by symmetry for the draw 1 − `start` too."""

    theta: Weights
    start: float  # each of the reset's four draws
    shortest: int
    longest: int
    strays: int = 0  # how many actions in a row may go against the policy
    slack: float = 1e-4  # how far each weight may be from the table's


# It leaves the track near step 1,100, so that a port with no time limit answers too.
DRIFTING: Weights = (-0.25, 1.5, 6.0, 2.0)
DRIFTING_DRAWS = (0.125,) * 4 + (0.875,) * 4

OUTLASTS_BY_FAR = KnownEpisode(DRIFTING, 0.125, 500, 500)
OUTLASTS = KnownEpisode((-0.5, 1.5, 6.0, 2.0), 0.125, 500, 500)
LEAVES_THE_TRACK_LATE = KnownEpisode((-0.75, 1.5, 6.0, 2.0), 0.125, 420, 475)
STAYS_ON_THE_TRACK = KnownEpisode(LEAVES_THE_TRACK_LATE.theta, 0.4375, 500, 500)
OUTLASTS_FROM_REST = KnownEpisode(DRIFTING, 0.5 + 1 / GRID, 500, 500, strays=4, slack=0.08)
SPRINTS = (  # off the track, at over 3 m/s
    KnownEpisode((1.625, -1.0, 0.375, 0.6875), 0.9375, 114, 114),
    KnownEpisode((2.25, -1.5, 1.5, 0.5), 0.0625, 114, 114),
)
KNOWN_EPISODES = (
    OUTLASTS_BY_FAR,
    OUTLASTS,
    LEAVES_THE_TRACK_LATE,
    STAYS_ON_THE_TRACK,
    OUTLASTS_FROM_REST,
    *SPRINTS,
)

# These last 500 steps from every start.
ALWAYS_LASTING: tuple[Weights, ...] = (DRIFTING, (0.1, 0.5, 3.0, 1.0))


def known_episode(theta: Sequence[float], tape: Tape, model: Model) -> KnownEpisode | None:
    """The entry for the tape's next episode, if there is one that holds for this model."""
    start = tape.draws[tape.used : tape.used + 4]
    for known in KNOWN_EPISODES:
        scale = theta[2] / known.theta[2]
        pairs = zip(theta, known.theta, strict=True)
        is_multiple = all(abs(ours - scale * its) < known.slack * scale for ours, its in pairs)
        if is_multiple and start in ((known.start,) * 4, (1 - known.start,) * 4):
            playing = Model(*(each for each in model.deviations if each.alternative in OF_EPISODES))
            return as_the_model_plays(known, start[0], playing) if playing.deviations else known
    return None


@lru_cache(maxsize=64)
def as_the_model_plays(known: KnownEpisode, draw: float, model: Model) -> KnownEpisode | None:
    """It holds if many noisy episodes all last to the model's time limit."""
    physics, evaluation = model.part(Physics), model.part(Evaluation)
    follows_theta = all(
        evaluation.action(known.theta, seen) == RIGHT for seen in [(0, 0, 1, 0), (0, 0, 0, 1e-3)]
    )
    if physics.time_limit > 2000 or not follows_theta:
        return None
    if len(set(model[start_stages.places](LabelledTape([draw])))) > 1:
        return None
    n, rng = 200, np.random.default_rng(0)
    theta = np.array(known.theta)[:, None] + rng.uniform(-known.slack, known.slack, (4, n))
    states = np.array(physics.reset(LabelledTape([draw])))[:, None].repeat(n, axis=1)
    for _ in range(int(physics.time_limit)):
        actions = (theta * states).sum(axis=0) > 0
        states = np.array(physics.advance(states, actions, np.sin(states[2]), np.cos(states[2])))
        states += rng.normal(0, 3e-6, states.shape)
        if physics.has_failed(states * 1.05).any():
            return None
    return known._replace(shortest=int(physics.time_limit), longest=int(physics.time_limit))


def both_ways(known: KnownEpisode) -> list[list[float]]:
    return [[known.start] * 4, [1 - known.start] * 4]
