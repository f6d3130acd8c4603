"""Ways of steering one episode so that it exercises a rule. Each yields actions for its lane."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from rlref.conformance.gym.planner import plan
from rlref.conformance.gym.recorder import Lane
from rlref.core.arguments import Array
from rlref.core.cartpole import THETA_LIMIT, TIME_LIMIT, X_LIMIT

Actions = Iterator[int]
Rng = np.random.Generator
Mission = Callable[[Lane, Rng], Actions]

X, THETA = 0, 2
LIMIT = {X: X_LIMIT, THETA: THETA_LIMIT}
# An episode that runs this long has missed its time limit by enough to show it.
OVERTIME = TIME_LIMIT + 20
NEAR_THE_EDGE, DEPTH = 2.27, 30


def lean_to(lane: Lane, angle: float) -> int:
    _, _, theta, theta_dot = lane.seen
    return int(6 * (theta - angle) + theta_dot > 0)


def hold_at(lane: Lane, place: float) -> int:
    x, x_dot, _, _ = lane.seen
    return lean_to(lane, min(max(0.17 * (place - x) - 0.23 * x_dot, -0.15), 0.15))


def hold(lane: Lane, place: float, until: int) -> Actions:
    while lane.elapsed < until:
        yield hold_at(lane, place)


def go_to_the_edge(lane: Lane, side: int) -> Actions:
    while lane.elapsed < 400 and side * lane.seen[X] < NEAR_THE_EDGE - 0.1:
        yield hold_at(lane, side * NEAR_THE_EDGE)


def balance(lane: Lane, rng: Rng) -> Actions:
    return hold(lane, rng.uniform(-1.5, 1.5), OVERTIME)


def topple(lane: Lane, rng: Rng) -> Actions:
    return itertools.repeat(int(rng.random() < 0.5), 40)


def wander(lane: Lane, rng: Rng) -> Actions:
    """Visit the whole track, with the pole never quite at rest."""
    noise = rng.uniform(0, 0.4)
    while lane.elapsed < OVERTIME:
        place = rng.uniform(-2.6, 2.6)
        for u in rng.random(rng.integers(20, 150)).tolist():
            yield int(u < noise / 2) if u < noise else hold_at(lane, place)


def sprint(side: int) -> Mission:
    """Cross the whole track leaning forwards, then push to the end: the cart's top speed."""

    def mission(lane: Lane, rng: Rng) -> Actions:
        yield from go_to_the_edge(lane, -side)
        last_push = rng.uniform(0.8, 1.5)
        while lane.elapsed < OVERTIME and side * lane.seen[X] < last_push:
            yield lean_to(lane, side * 0.18)
        yield from itertools.repeat(int(side > 0), 40)

    return mission


def swing(side: int) -> Mission:
    """Throw the pole from one limit to the other: its top speed."""

    def mission(lane: Lane, rng: Rng) -> Actions:
        yield from hold(lane, rng.uniform(-2, 2), int(rng.integers(120)))
        yield from plan(lane.seen, lambda states, n: -side * states[3], DEPTH, 500, rng)

    return mission


def land(index: int, side: int, offset: float, width: int) -> Mission:
    """Put x or θ just past its limit by `offset`, or just short of it, with the other in bounds."""
    other = X + THETA - index

    def cost(states: Array, n: int) -> Array:
        beyond = (side * states[index] - LIMIT[index]) / offset
        fair = (beyond >= 1) & (np.abs(states[other]) < 0.98 * LIMIT[other])
        return np.where(fair, beyond, np.inf)

    def mission(lane: Lane, rng: Rng) -> Actions:
        yield from go_to_the_edge(lane, side) if index == X else ()
        yield from plan(lane.seen, cost, DEPTH, width, rng)

    return mission


def fall(x_side: int, theta_side: int, step: int | None) -> Mission:
    """Fail by one limit or by two at once, on the given step or on any."""

    def mission(lane: Lane, rng: Rng) -> Actions:
        if step:
            yield from hold(lane, x_side * (NEAR_THE_EDGE + 0.05), step - DEPTH)
        else:
            yield from go_to_the_edge(lane, x_side)

        def cost(states: Array, n: int) -> Array:
            margins = [
                side * states[i] / LIMIT[i] - 1 if side else 1 - np.abs(states[i]) / LIMIT[i]
                for i, side in ((X, x_side), (THETA, theta_side))
            ]
            on_time = step is None or n == DEPTH
            return -np.minimum(*margins) if on_time else np.full(states.shape[1], np.inf)

        yield from plan(lane.seen, cost, DEPTH, 1000, rng)

    return mission
