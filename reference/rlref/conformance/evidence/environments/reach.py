"""Measures of where a flight's steps came: how near each limit, and into which falls."""

import itertools
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.rows import STEP, is_past_a_limit
from rlref.conformance.subjects.cartpole.operations import FLOAT32_BAND
from rlref.core.cartpole import THETA_LIMIT, TIME_LIMIT, X_LIMIT

X, THETA = 0, 2
LIMIT = {X: X_LIMIT, THETA: THETA_LIMIT}
SIDES = (1, -1)
# Each limit, as a component and a side, from outside (way 1) and from inside (way −1).
EDGES = tuple(itertools.product((THETA, X), SIDES, SIDES))
# Falls past two limits at once, and past each limit on the last step and on the one before.
DOUBLE_FALLS = tuple(itertools.product(SIDES, SIDES, [None]))
LATE_FALLS = (
    *itertools.product([0], SIDES, [TIME_LIMIT, TIME_LIMIT - 1]),
    *itertools.product(SIDES, [0], [TIME_LIMIT, TIME_LIMIT - 1]),
)
FALLS = (*DOUBLE_FALLS, *LATE_FALLS)
# A step that ends further from a limit than this share of it has not met that limit.
FARTHEST_LANDING = 0.5


def landing_gaps(after: Any, index: int, side: int, way: int) -> Any:
    """How near one edge each state is, as a share of the limit; infinite if it tells nothing."""
    other = X + THETA - index
    gaps = way * (side * after[:, index] / LIMIT[index] - 1)
    telling = (gaps > FLOAT32_BAND) & (gaps < FARTHEST_LANDING)
    return np.where(telling & (np.abs(after[:, other]) < LIMIT[other]), gaps, np.inf)


def nearest_landings(rows: Any) -> dict[tuple[int, ...], float]:
    after = rows["after"][rows["kind"] == STEP]
    return {edge: float(landing_gaps(after, *edge).min(initial=np.inf)) for edge in EDGES}


def falls_seen(rows: Any) -> set[tuple[int, int, int | None]]:
    """The planned falls that happened: on that step, and past just those limits."""
    falls = rows[(rows["kind"] == STEP) & is_past_a_limit(rows)]
    places = falls["after"][:, [X, THETA]]
    sides = np.sign(places) * (np.abs(places) > [X_LIMIT, THETA_LIMIT])
    seen = set[tuple[int, int, int | None]]()
    for x_side, theta_side, step in FALLS:
        on_time = step is None or falls["elapsed"] == step - 1
        if ((sides == (x_side, theta_side)).all(axis=1) & on_time).any():
            seen.add((x_side, theta_side, step))
    return seen


class LaneReach:
    """What each lane has reached by itself."""

    def __init__(self, n_lanes: int) -> None:
        self.steps = 0
        self.gaps = {edge: np.full(n_lanes, np.inf) for edge in EDGES}
        self.longest = np.zeros(n_lanes)
        self.fell_on_step_500 = np.zeros(n_lanes, bool)

    def add(self, rows: Any) -> None:
        stepped, lanes = rows["kind"] == STEP, rows["lane"].astype(int)
        self.steps += int(stepped.sum())
        np.maximum.at(self.longest, lanes, (rows["elapsed"] + 1) * stepped)
        last = np.flatnonzero(stepped & (rows["elapsed"] == TIME_LIMIT - 1))
        self.fell_on_step_500[lanes[last[is_past_a_limit(rows[last])]]] = True
        for index, limit in LIMIT.items():
            near = stepped & (np.abs(rows["after"][:, index]) > (1 - FARTHEST_LANDING) * limit)
            after, near_lanes = rows["after"][near], lanes[near]
            for side, way in itertools.product(SIDES, SIDES):
                gaps = landing_gaps(after, index, side, way)
                np.minimum.at(self.gaps[index, side, way], near_lanes, gaps)

    def met_every_limit(self) -> Any:
        return np.isfinite(list(self.gaps.values())).all(axis=0)


def reach_of(rows: Any, n_lanes: int) -> LaneReach:
    reach = LaneReach(n_lanes)
    reach.add(rows)
    return reach
