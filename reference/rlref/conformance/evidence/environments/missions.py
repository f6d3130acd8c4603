"""Ways of steering one episode so that it exercises a rule. Each yields actions for its lane."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.physics import Physics
from rlref.conformance.evidence.environments.planner import Cost, plan
from rlref.conformance.evidence.environments.reach import LIMIT, THETA, X
from rlref.conformance.evidence.environments.recorder import Lane
from rlref.core.arguments import Array
from rlref.core.cartpole import TAU, THETA_LIMIT, TIME_LIMIT, X_LIMIT

Actions = Iterator[int]
Rng = np.random.Generator
Mission = Callable[[Lane, Rng], Actions]

# An episode that runs this long has missed its time limit by enough to show it.
OVERTIME = TIME_LIMIT + 20
CRUISING_SPEED = 0.8
STEEPEST_LEAN = 0.15
# How many steps a sprint across the track takes, and how many may go on getting to its start.
SPRINT_STEPS, RUN_UP_STEPS = 150, 180


def pushes_right(state: Any, angle: Any) -> Any:
    """The action that brings the pole to an angle, for one state or for arrays of them."""
    _, _, theta, theta_dot = state
    return 6 * (theta - angle) + theta_dot > 0


def lean_towards(state: Any, place: float, speed: float) -> Any:
    """The angle that brings the cart to a place and a speed."""
    x, x_dot, _, _ = state
    return 0.17 * (place - x) + 0.23 * (speed - x_dot)


def lean_to(lane: Lane, angle: float) -> int:
    return int(pushes_right(lane.seen, angle))


def hold_at(lane: Lane, place: float, speed: float = 0.0) -> int:
    angle = min(max(lean_towards(lane.seen, place, speed), -STEEPEST_LEAN), STEEPEST_LEAN)
    return int(pushes_right(lane.seen, angle))


def hold(lane: Lane, place: float, until: int) -> Actions:
    while lane.elapsed < until:
        yield hold_at(lane, place)


def cruise(lane: Lane, side: int, until: float, speed: float = CRUISING_SPEED) -> Actions:
    while lane.elapsed < 400 and side * lane.seen[X] < until:
        yield hold_at(lane, lane.seen[X], side * speed)


def lean_over(lane: Lane, side: int, angle: float) -> Actions:
    last = lane.elapsed + 60
    while lane.elapsed < last and side * lane.seen[THETA] < angle:
        yield lean_to(lane, side * 0.19)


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


def sprint(side: int, time_limit: int = TIME_LIMIT) -> Mission:
    """Cross the whole track leaning forwards, then push to the end: the cart's top speed."""

    def mission(lane: Lane, rng: Rng) -> Actions:
        yield from hold(lane, -side * 2.1, min(RUN_UP_STEPS, time_limit - SPRINT_STEPS))
        last_push = rng.uniform(0.8, 1.5)
        while lane.elapsed < OVERTIME and side * lane.seen[X] < last_push:
            yield lean_to(lane, side * 0.18)
        yield from itertools.repeat(int(side > 0), 40)

    return mission


def run_off(side: int) -> Mission:
    return lambda lane, rng: cruise(lane, side, 2 * X_LIMIT)


def swing(side: int) -> Mission:
    """Throw the pole from one limit to the other: its top speed."""

    def mission(lane: Lane, rng: Rng) -> Actions:
        yield from hold(lane, rng.uniform(-2, 2), int(rng.integers(120)))
        yield from lean_over(lane, -side, 0.17)
        yield from itertools.repeat(int(side < 0), 40)

    return mission


def upright(states: Array, n: int) -> Array:
    return np.abs(states[THETA] + 0.15 * states[THETA + 1])  # type: ignore[no-any-return]


def lingering(side: int) -> Cost:
    """Poles that linger at the limit land, between them, almost everywhere near it."""

    def guide(states: Array, n: int) -> Array:
        return np.abs(side * (states[THETA] + 0.06 * states[THETA + 1]) - THETA_LIMIT)  # type: ignore[no-any-return]

    return guide


def landing(index: int, side: int, offset: float) -> Cost:
    other = X + THETA - index

    def cost(states: Array, n: int) -> Array:
        beyond = (side * states[index] - LIMIT[index]) / offset
        fair = (beyond >= 1) & (np.abs(states[other]) < 0.98 * LIMIT[other])
        return np.where(fair, beyond, np.inf)

    return cost


def land(physics: Physics, index: int, side: int, offset: float, width: int) -> Mission:
    """Put x or θ just past its limit by `offset`, or just short of it, with the other in bounds."""
    cost = landing(index, side, offset)

    def mission(lane: Lane, rng: Rng) -> Actions:
        # The nearer a plan starts, the less the rounding of one observation throws it off.
        if index == X:
            yield from cruise(lane, side, X_LIMIT - rng.uniform(0.4, 0.5))
            yield from plan(physics, lane.seen, cost, upright, 45, 3 * width)
        else:
            yield from lean_over(lane, side, rng.uniform(0.1, 0.15))
            yield from plan(physics, lane.seen, cost, lingering(side), 32, width)

    return mission


def falling(x_side: int, theta_side: int, after_steps: int | None) -> Cost:
    def cost(states: Array, n: int) -> Array:
        if after_steps not in (None, n):
            return np.full(states.shape[1:], np.inf)
        x_margin, theta_margin = (
            side * states[i] / LIMIT[i] - 1 if side else 1 - np.abs(states[i]) / LIMIT[i]
            for i, side in ((X, x_side), (THETA, theta_side))
        )
        return -np.minimum(x_margin, theta_margin)  # type: ignore[no-any-return]

    return cost


def fall(physics: Physics, x_side: int, theta_side: int, step: int | None) -> Mission:
    """Fail past one limit or past two at once, on the given step or on any."""
    depth = 16
    cost = falling(x_side, theta_side, depth if step else None)

    def mission(lane: Lane, rng: Rng) -> Actions:
        if not step:
            # A pole that falls outwards holds the cart back, so the cart must start nearer.
            room = rng.uniform(0.3, 0.38) if x_side == theta_side else rng.uniform(0.45, 0.6)
            yield from cruise(lane, x_side, X_LIMIT - room, speed=1.6)
        while step and lane.elapsed < step - depth:
            place = X_LIMIT - CRUISING_SPEED * TAU * (step - lane.elapsed)
            yield hold_at(lane, x_side * max(place, -1), x_side * CRUISING_SPEED * (place > -1))
        yield from plan(physics, lane.seen, cost, upright, depth, 2**depth)

    return mission
