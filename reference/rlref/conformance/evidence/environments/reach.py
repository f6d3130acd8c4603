"""Measures of where a trace's steps came: how near each limit, and into which falls."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from rlref.conformance.evidence.environments.trace import Mask, Trace
from rlref.conformance.subjects.cartpole.error_bounds import FLOAT32_BAND
from rlref.conformance.subjects.cartpole.model import THETA, Physics, X
from rlref.core.notation import Array

SIDES = (1, -1)
# A step that ends further from a limit than this share of it has not met that limit.
FARTHEST_LANDING = 0.5


class Edge(NamedTuple):
    """One limit, as met from outside (way 1) or from inside (way −1)."""

    component: int
    side: int
    way: int


class Fall(NamedTuple):
    """Past the limits on these sides, where 0 is past neither; on this step, or on any."""

    x_side: int
    theta_side: int
    step: int | None


EDGES = tuple(itertools.starmap(Edge, itertools.product((THETA, X), SIDES, SIDES)))
DOUBLE_FALLS = tuple(Fall(x_side, theta_side, None) for x_side in SIDES for theta_side in SIDES)


def planned_falls(physics: Physics) -> list[Fall]:
    """Past two limits at once, and past each on the last step and on the one before."""
    late = (
        (int(physics.time_limit), int(physics.time_limit) - 1)
        if physics.time_limit < math.inf
        else ()
    )
    of_the_pole = [Fall(0, side, step) for side in SIDES for step in late]
    of_the_cart = [Fall(side, 0, step) for side in SIDES for step in late]
    return [*DOUBLE_FALLS, *of_the_pole, *of_the_cart]


def other_position(component: int) -> int:
    return THETA if component == X else X


def is_past_a_limit(trace: Trace, physics: Physics) -> Mask:
    return np.asarray(physics.has_failed(trace.after.T))


def landing_gaps(after: Array, edge: Edge, physics: Physics) -> Array:
    """How near the edge each state is, as a share of the limit; infinite if it tells nothing."""
    other = other_position(edge.component)
    gaps = edge.way * (edge.side * after[:, edge.component] / physics.limits[edge.component] - 1)
    telling = (gaps > FLOAT32_BAND) & (gaps < FARTHEST_LANDING)
    return np.where(telling & (np.abs(after[:, other]) < physics.limits[other]), gaps, np.inf)


def nearest_landings(trace: Trace, physics: Physics) -> dict[Edge, float]:
    after = trace.after[trace.is_step]
    return {edge: float(landing_gaps(after, edge, physics).min(initial=np.inf)) for edge in EDGES}


def falls_seen(trace: Trace, physics: Physics) -> set[Fall]:
    """The planned falls that happened: on that step, and past just those limits."""
    falls = trace[trace.is_step & is_past_a_limit(trace, physics)]
    places = falls.after[:, [X, THETA]]
    sides = np.sign(places) * (np.abs(places) > [physics.x_limit, physics.theta_limit])
    seen = set()
    for fall in planned_falls(physics):
        on_time = fall.step is None or falls.is_step_number(fall.step)
        if ((sides == (fall.x_side, fall.theta_side)).all(axis=1) & on_time).any():
            seen.add(fall)
    return seen


class LaneReach:
    """What each lane has reached by itself. It is all held in `memory`, which can be saved."""

    def __init__(self, physics: Physics, n_lanes: int, memory: bytearray) -> None:
        if not memory:
            memory += np.vstack(
                [np.zeros((3, n_lanes)), np.full((len(EDGES), n_lanes), np.inf)]
            ).tobytes()
        self.physics = physics
        self.steps, self.longest, self.last_falls, *gaps = np.frombuffer(memory).reshape(
            -1, n_lanes
        )
        self.gaps: dict[Edge, Array] = dict(zip(EDGES, gaps, strict=True))

    def add(self, trace: Trace) -> None:
        physics, stepped = self.physics, trace.is_step
        self.steps += np.bincount(trace.lane[stepped], minlength=len(self.steps))
        np.maximum.at(self.longest, trace.lane, (trace.elapsed + 1.0) * stepped)
        last = trace[trace.is_step_number(physics.time_limit)]
        self.last_falls[last.lane[is_past_a_limit(last, physics)]] = 1
        for component, limit in physics.limits.items():
            near = stepped & (np.abs(trace.after[:, component]) > (1 - FARTHEST_LANDING) * limit)
            after, lanes = trace.after[near], trace.lane[near]
            for edge in EDGES:
                if edge.component == component:
                    np.minimum.at(self.gaps[edge], lanes, landing_gaps(after, edge, physics))

    def met_every_limit(self) -> Mask:
        return np.asarray(np.isfinite(list(self.gaps.values())).all(axis=0))


def reach_of(trace: Trace, physics: Physics, n_lanes: int) -> LaneReach:
    reach = LaneReach(physics, n_lanes, bytearray())
    reach.add(trace)
    return reach
