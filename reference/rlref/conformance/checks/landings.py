"""Episodes of a linear policy that land on a limit as nearly as a coarse generator's starts allow.

A whole run shows only lengths, and these are the episodes whose length shows where a limit is.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.operations.cartpole import LIMITS
from rlref.conformance.operations.grid import GRID
from rlref.conformance.operations.known_policies import SPRINTS, Weights
from rlref.core.cartpole import START_RANGE, advance, has_failed
from rlref.core.policy import dot

# For each limit, a policy that soon crosses it: the cart's, and then the pole's.
POLICIES: tuple[Weights, Weights] = (SPRINTS[0].theta, (0.0, 0.0, 1.0, 0.0))
LONGEST = 130
GAPS = (0.0, 1e-5, 1e-4, 1e-3)  # float32 may need the wider ones


class Landing(NamedTuple):
    theta: Weights
    start: float  # each of the reset's four draws
    # A start whose episode beats this one by a step, or ties with it, only if the limit is right.
    rival: float


@cache
def landings(which: int, is_outside: bool) -> list[Landing]:
    """The nearest landing on one side of a limit, and then ones that are ever less near."""
    (index, limit), theta = LIMITS[which], POLICIES[which]
    draws = np.arange(1, GRID) / GRID
    states: Any = np.tile(-START_RANGE + 2 * START_RANGE * draws, (4, 1))
    lengths, gaps = np.zeros(len(draws), int), np.full(len(draws), np.inf)
    for step in range(1, LONGEST):
        before, actions = states, dot(theta, states.astype(np.float32).astype(float)) > 0
        states = np.array(advance(states, actions, np.sin(states[2]), np.cos(states[2])))
        ends = has_failed(states) & (lengths == 0)
        lengths[ends] = step
        by_this_limit = ends & (np.abs(states[index]) > limit)
        landed = states if is_outside else before
        gaps[by_this_limit] = np.abs(np.abs(landed[index, by_this_limit]) - limit)

    def nearest(least_gap: float) -> Iterator[Landing]:
        for i in np.argsort(np.where(gaps > least_gap, gaps, np.inf), kind="stable")[:3]:
            rivals = np.flatnonzero((lengths == lengths[i] + is_outside) & (gaps > 2e-3))
            yield from (Landing(theta, draws[i].item(), draws[j].item()) for j in rivals[:1])

    return [landing for gap in GAPS for landing in nearest(gap)]


def each_side_of_each_limit() -> Iterator[list[Landing]]:
    return (landings(which, is_outside) for which in (0, 1) for is_outside in (True, False))
