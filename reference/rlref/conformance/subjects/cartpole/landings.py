"""Episodes of a linear policy that are as near a change of length as a coarse generator allows.

A whole run shows only lengths. These are the episodes whose length shows a slight error: they land
on a limit, or one of their actions is all but undecided.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.subjects.cartpole.inputs import LIMITS
from rlref.conformance.subjects.cartpole.known_episodes import SPRINTS, Weights
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.shared.inputs import GRID
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.core.cartpole import START_RANGE
from rlref.core.notation import Array
from rlref.core.policy import dot

CART, POLE = LIMITS
# Policies that cross a limit: late, after some chaos, and too soon for float32 to lose track.
CROSSING = ((CART, SPRINTS[0].theta), (POLE, (0, 0, 1, 0)), (POLE, (0.5, 0.25, 1, 0)))
# Policies that swing the pole to and fro, and fall within about 40 steps.
SWINGING = ((1, 0.5, 0.25, 0.5), (0, 0, 1, 0), (0, 1, 0, 0.75), (0, 1.625, 0.875, 1.125))
LONGEST = 130
DRAWS = np.arange(1, GRID) / GRID


class Landing(NamedTuple):
    theta: Weights
    start: float  # each of the reset's four draws
    rival: float  # a start whose episode beats this one, or fails to, only if its length is right


class Episodes(NamedTuple):
    """One for each start."""

    theta: Weights
    lengths: Any
    last_states: Array
    states_before: Array
    actions: list[Any]  # for each step
    widest_swings: list[Array]  # the largest angle up to each step

    def swing_before_parting(self, i: int) -> float:
        """The widest angle before this start's episode and the next act differently, if they do."""
        for step in range(min(self.lengths[i : i + 2])):
            if self.actions[step][i] != self.actions[step][i + 1]:
                return float(self.widest_swings[step][i])
        return 0.0

    def landings(self, starts: Iterable[int], may_lengthen: bool) -> Iterator[Landing]:
        """A rival that is a step longer stops winning if the length grows; a tie, if it shrinks."""
        for i in starts:
            rivals = np.flatnonzero(self.lengths == self.lengths[i] + may_lengthen)
            # The middle of the widest stretch of them is the farthest from any decision.
            widest = max(np.split(rivals, np.flatnonzero(np.diff(rivals) > 1) + 1), key=len)
            if len(widest):
                yield Landing(self.theta, DRAWS[i].item(), DRAWS[widest[len(widest) // 2]].item())


@cache
def play(theta: Weights) -> Episodes:
    states: Any = np.tile(-START_RANGE + 2 * START_RANGE * DRAWS, (4, 1))
    episodes = Episodes(theta, np.zeros(len(DRAWS), int), 0 * states, 0 * states, [], [])
    physics, swings = REFERENCE.part(Physics), np.zeros(len(DRAWS))
    for step in range(1, LONGEST):
        before, actions = states, dot(theta, states.astype(np.float32).astype(float)) > 0
        swings = np.maximum(swings, np.abs(before[2]))
        episodes.actions.append(actions)
        episodes.widest_swings.append(swings)
        states = np.array(physics.advance(states, actions, np.sin(states[2]), np.cos(states[2])))
        ends = physics.has_failed(states) & (episodes.lengths == 0)
        episodes.lengths[ends] = step
        episodes.last_states[:, ends] = states[:, ends]
        episodes.states_before[:, ends] = before[:, ends]
    return episodes


def on_the_limits() -> Iterator[list[Landing]]:
    """For each side of each limit: the nearest landings, then wider ones that float32 may need."""
    for (index, limit), theta in CROSSING:
        episodes = play(theta)
        crosses = np.abs(episodes.last_states[index]) > limit
        for is_outside, states in (True, episodes.last_states), (False, episodes.states_before):
            gaps = np.where(crosses, np.abs(np.abs(states[index]) - limit), np.inf)
            nearest = (
                i
                for least in (0, 5e-6, 1e-5, 2e-5, 1e-4, 1e-3)
                for i in np.argsort(np.where(gaps > least, gaps, np.inf), kind="stable")[:2]
            )
            yield list(episodes.landings(nearest, may_lengthen=is_outside))


def on_a_knife_edge(n_jumps: int) -> Iterator[list[Landing]]:
    """For each side of some jumps in length: the nearest start, then ones farther from it."""
    for theta in SWINGING:
        episodes = play(theta)
        lengths = episodes.lengths
        is_short = (lengths > 12) & (lengths < 45)
        changes = np.flatnonzero(is_short[:-1] & is_short[1:] & (np.diff(lengths) != 0))
        # Some errors build up only at wide angles, so some decisions must come after those.
        swings = {i: episodes.swing_before_parting(i) for i in changes.tolist()}
        jumps = sorted((i for i in swings if swings[i]), key=swings.__getitem__)
        for place in np.unique(np.linspace(0, len(jumps) - 1, n_jumps).astype(int)).tolist():
            left = jumps[place]
            for near, far, way in (left, left + 1, -1), (left + 1, left, 1):
                starts = (near + way * offset for offset in (0, 1, 2, 4, 8, 16, 32, 64))
                inside = (i for i in starts if 0 <= i < len(DRAWS))
                yield list(episodes.landings(inside, may_lengthen=lengths[far] > lengths[near]))
