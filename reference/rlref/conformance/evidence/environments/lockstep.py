"""Steering all the lanes of a vector environment at once, so that each meets each limit closely."""

from typing import Any

import numpy as np

from rlref.conformance.evidence.environments import missions
from rlref.conformance.evidence.environments.physics import Physics
from rlref.conformance.evidence.environments.planner import Cost, plan_each
from rlref.conformance.evidence.environments.reach import EDGES, LIMIT, THETA, X
from rlref.conformance.evidence.environments.recorder import Recorder
from rlref.core.arguments import Array
from rlref.core.cartpole import TAU, TIME_LIMIT

# As shares of a limit: where a plan aims, and how far off a lane may stay without another attempt.
AIM, NEAR_ENOUGH = 4e-6, 0.02
ATTEMPTS = 4
# The planner's work is shared out between the lanes.
BEAM_IN_ALL, NARROWEST_BEAM, WIDEST_BEAM = 8192, 24, 400
CRUISING_STEPS, LEANING_STEPS, FALLING_STEPS = 125, 25, 12


def leaning(seen: Any, angle: Any) -> Any:
    return missions.pushes_right(seen.T, angle).astype(int)


def holding(seen: Any, place: float = 0.0, speed: float = 0.0) -> Any:
    angle = missions.lean_towards(seen.T, place, speed)
    return leaning(seen, angle.clip(-missions.STEEPEST_LEAN, missions.STEEPEST_LEAN))


def hold_all(recorder: Recorder, steps: int) -> None:
    for _ in range(steps):
        if recorder.screen:
            recorder.step_all(holding(recorder.all_seen()))
        else:  # a few lanes are quicker without NumPy
            recorder.step_all([missions.hold_at(lane, 0.0) for lane in recorder.lanes])


def lean_all(recorder: Recorder, side: int) -> None:
    for _ in range(LEANING_STEPS):
        recorder.step_all(leaning(recorder.all_seen(), side * missions.STEEPEST_LEAN))


def follow_plans(recorder: Recorder, physics: Physics, cost: Cost, guide: Cost, depth: int) -> None:
    width = min(max(BEAM_IN_ALL // recorder.num_envs, NARROWEST_BEAM), WIDEST_BEAM)
    ways, lengths = plan_each(physics, recorder.all_seen(), cost, guide, depth, width)
    for n in range(lengths.max()):
        recorder.step_all(np.where(n < lengths, ways >> n & 1, holding(recorder.all_seen())))


def land_all(recorder: Recorder, physics: Physics, index: int, side: int, way: int) -> None:
    recorder.reset()
    cost = missions.landing(index, side, way * AIM * LIMIT[index])
    if index == X:
        speed = side * missions.CRUISING_SPEED
        for n in range(CRUISING_STEPS):
            recorder.step_all(holding(recorder.all_seen(), speed * TAU * n, speed))
        follow_plans(recorder, physics, cost, missions.upright, 45)
    else:
        lean_all(recorder, side)
        follow_plans(recorder, physics, cost, missions.lingering(side), 32)


def land_each_lane(recorder: Recorder, physics: Physics) -> None:
    edges = list(EDGES)
    for _ in range(ATTEMPTS if physics.predicts_well else 1):
        for edge in edges:
            land_all(recorder, physics, *edge)
        gaps = recorder.lane_reach().gaps
        edges = [edge for edge in EDGES if gaps[edge].max() > NEAR_ENOUGH]
        if not edges:
            break


def due_at_the_limit(states: Array, n: int) -> Array:
    """How far from just past its limit the pole would be at the end, if it kept its speed."""
    angle_at_the_end = states[THETA] + TAU * (FALLING_STEPS - n) * states[THETA + 1]
    miss: Array = np.abs(angle_at_the_end - 1.025 * LIMIT[THETA])
    return miss


def fall_on_step_500(recorder: Recorder, physics: Physics) -> None:
    recorder.reset()
    hold_all(recorder, TIME_LIMIT - LEANING_STEPS - FALLING_STEPS)
    lean_all(recorder, 1)
    cost = missions.falling(0, 1, FALLING_STEPS)
    follow_plans(recorder, physics, cost, due_at_the_limit, FALLING_STEPS)
