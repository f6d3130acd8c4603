"""Ways of steering one episode so that it exercises a rule. Each yields actions for its lane."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.planner import Cost, plan
from rlref.conformance.evidence.environments.driving.recorder import WatchedLane
from rlref.conformance.evidence.environments.driving.steering import Steering
from rlref.conformance.evidence.environments.reach import Edge, Fall, other_position
from rlref.conformance.subjects.cartpole.model import THETA, Physics, X
from rlref.core.notation import Array

Actions = Iterator[int]
Rng = np.random.Generator
Scenario = Callable[[WatchedLane, Rng], Actions]

# An episode that runs this far past its time limit has missed it by enough to show it.
OVERTIME = 20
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


def lean_to(lane: WatchedLane, angle: float) -> int:
    return int(pushes_right(lane.seen, lane.room * angle)) ^ lane.left


def push(lane: WatchedLane, side: int) -> Actions:
    return itertools.repeat((side > 0) ^ lane.left, 40)


def hold_at(lane: WatchedLane, place: float, speed: float = 0.0) -> int:
    angle = min(max(lean_towards(lane.seen, place, speed), -STEEPEST_LEAN), STEEPEST_LEAN)
    return int(pushes_right(lane.seen, lane.room * angle)) ^ lane.left


def hold(lane: WatchedLane, place: float, until: int) -> Actions:
    while lane.elapsed < until:
        yield hold_at(lane, place)


def cruise(lane: WatchedLane, side: int, until: float, speed: float = CRUISING_SPEED) -> Actions:
    while lane.elapsed < 400 and side * lane.seen[X] < until:
        yield hold_at(lane, lane.seen[X], side * speed)


def lean_over(lane: WatchedLane, side: int, angle: float) -> Actions:
    last = lane.elapsed + 60
    while lane.elapsed < last and side * lane.seen[THETA] < lane.room * angle:
        yield lean_to(lane, side * 0.19)


def balance(physics: Physics) -> Scenario:
    return lambda lane, rng: hold(lane, rng.uniform(-1.5, 1.5), int(physics.time_limit) + OVERTIME)


def topple(lane: WatchedLane, rng: Rng) -> Actions:
    return itertools.repeat(int(rng.random() < 0.5), 40)


def wander(last_step: int) -> Scenario:
    """Visit the whole track, with the pole never quite at rest."""

    def scenario(lane: WatchedLane, rng: Rng) -> Actions:
        noise = rng.uniform(0, 0.4)
        while lane.elapsed < last_step + OVERTIME:
            place = rng.uniform(-2.6, 2.6)
            for u in rng.random(rng.integers(20, 150)).tolist():
                yield int(u < noise / 2) if u < noise else hold_at(lane, place)

    return scenario


def sprint(side: int, last_step: int) -> Scenario:
    """Cross the whole track leaning forwards, then push to the end: the cart's top speed."""

    def scenario(lane: WatchedLane, rng: Rng) -> Actions:
        yield from hold(lane, -side * 2.1, min(RUN_UP_STEPS, last_step - SPRINT_STEPS))
        last_push = rng.uniform(0.8, 1.5)
        while lane.elapsed < last_step + OVERTIME and side * lane.seen[X] < last_push:
            yield lean_to(lane, side * 0.18)
        yield from push(lane, side)

    return scenario


def run_off(physics: Physics, side: int) -> Scenario:
    return lambda lane, rng: cruise(lane, side, 3 * physics.x_limit)


def swing(side: int) -> Scenario:
    """Throw the pole from one limit to the other: its top speed."""

    def scenario(lane: WatchedLane, rng: Rng) -> Actions:
        yield from hold(lane, rng.uniform(-2, 2), int(rng.integers(120)))
        yield from lean_over(lane, -side, 0.17)
        yield from push(lane, -side)

    return scenario


def upright(states: Array, n: int) -> Array:
    ahead: Array = states[THETA] + 0.15 * states[THETA + 1]
    return np.abs(ahead)


def lingering(physics: Physics, side: int) -> Cost:
    """Poles that linger at the limit land, between them, almost everywhere near it."""

    def guide(states: Array, n: int) -> Array:
        ahead: Array = states[THETA] + 0.06 * states[THETA + 1]
        return np.abs(side * ahead - physics.theta_limit)

    return guide


def landing(physics: Physics, edge: Edge, gap: float) -> Cost:
    """`gap` is how near the edge to aim, as a share of the limit."""
    limit, other = physics.limits[edge.component], other_position(edge.component)
    offset = edge.way * gap * limit

    def cost(states: Array, n: int) -> Array:
        beyond = (edge.side * states[edge.component] - limit) / offset
        fair = (beyond >= 1) & (np.abs(states[other]) < 0.98 * physics.limits[other])
        return np.where(fair, beyond, np.inf)

    return cost


def land(steering: Steering, edge: Edge, gap: float, width: int) -> Scenario:
    """Put x or θ just past its limit, or just short of it, with the other in bounds."""
    physics, side = steering.physics, edge.side
    cost = landing(physics, edge, gap)

    def scenario(lane: WatchedLane, rng: Rng) -> Actions:
        # The nearer a plan starts, the less the rounding of one observation throws it off.
        if edge.component == X:
            yield from cruise(lane, side, physics.x_limit - rng.uniform(0.4, 0.5))
            yield from plan(steering, lane.seen, cost, upright, 45, 3 * width)
        else:
            yield from lean_over(lane, side, rng.uniform(0.1, 0.15))
            yield from plan(steering, lane.seen, cost, lingering(physics, side), 32, width)

    return scenario


def falling(physics: Physics, x_side: int, theta_side: int, after_steps: int | None) -> Cost:
    def margin(states: Array, component: int, side: int) -> Array:
        share: Array = states[component] / physics.limits[component]
        return side * share - 1 if side else 1 - np.abs(share)

    def cost(states: Array, n: int) -> Array:
        if after_steps not in (None, n):
            return np.full(states.shape[1:], np.inf)
        return np.negative(np.minimum(margin(states, X, x_side), margin(states, THETA, theta_side)))

    return cost


def fall(steering: Steering, planned: Fall) -> Scenario:
    physics, (x_side, theta_side, step), depth = steering.physics, planned, 16
    cost = falling(physics, x_side, theta_side, depth if step else None)

    def scenario(lane: WatchedLane, rng: Rng) -> Actions:
        if not step:
            # A pole that falls outwards holds the cart back, so the cart must start nearer.
            room = rng.uniform(0.3, 0.38) if x_side == theta_side else rng.uniform(0.45, 0.6)
            yield from cruise(lane, x_side, physics.x_limit - room, speed=1.6)
        while step and lane.elapsed < step - depth:
            place = physics.x_limit - CRUISING_SPEED * physics.constants.tau * (step - lane.elapsed)
            yield hold_at(lane, x_side * max(place, -1), x_side * CRUISING_SPEED * (place > -1))
        yield from plan(steering, lane.seen, cost, upright, depth, 2**depth)

    return scenario
