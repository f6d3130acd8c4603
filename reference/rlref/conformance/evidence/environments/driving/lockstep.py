"""Steering all the lanes of a vector environment at once, so that each meets each limit closely."""

from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving import scenarios
from rlref.conformance.evidence.environments.driving.planner import Cost, plan_each
from rlref.conformance.evidence.environments.driving.recorder import Recorder, lane_reach
from rlref.conformance.evidence.environments.driving.steering import Steering
from rlref.conformance.evidence.environments.reach import EDGES, Edge
from rlref.conformance.subjects.cartpole.model import THETA, Physics, X
from rlref.core.notation import Array

# As shares of a limit: where a plan aims, and how far off a lane may stay without another attempt.
AIM, NEAR_ENOUGH = 4e-6, 0.02
ATTEMPTS = 4
# The planner's work is shared out between the lanes.
BEAM_IN_ALL, NARROWEST_BEAM, WIDEST_BEAM = 8192, 24, 400
CRUISING_STEPS, LEANING_STEPS, FALLING_STEPS = 125, 25, 12


def leaning(recorder: Recorder, seen: Array, angle: Any) -> Any:
    lane = recorder.lanes[0]  # they all handle alike
    return scenarios.pushes_right(seen.T, lane.room * angle).astype(int) ^ lane.left


def holding(recorder: Recorder, place: float = 0.0, speed: float = 0.0) -> Any:
    seen = recorder.all_seen()
    angle = scenarios.lean_towards(seen.T, place, speed)
    return leaning(recorder, seen, angle.clip(-scenarios.STEEPEST_LEAN, scenarios.STEEPEST_LEAN))


def hold_all(recorder: Recorder, steps: int) -> None:
    for _ in range(steps):
        if recorder.screen:
            recorder.step_all(holding(recorder))
        else:  # a few lanes are quicker without NumPy
            recorder.step_all([scenarios.hold_at(lane, 0.0) for lane in recorder.lanes])


def lean_all(recorder: Recorder, side: int) -> None:
    for _ in range(LEANING_STEPS):
        recorder.step_all(leaning(recorder, recorder.all_seen(), side * scenarios.STEEPEST_LEAN))


def follow_plans(
    recorder: Recorder, steering: Steering, cost: Cost, guide: Cost, depth: int
) -> None:
    width = min(max(BEAM_IN_ALL // recorder.num_envs, NARROWEST_BEAM), WIDEST_BEAM)
    ways, lengths = plan_each(steering, recorder.all_seen(), cost, guide, depth, width)
    for n in range(lengths.max()):
        recorder.step_all(np.where(n < lengths, ways >> n & 1, holding(recorder)))


def land_all(recorder: Recorder, steering: Steering, edge: Edge) -> None:
    recorder.reset()
    physics = steering.physics
    cost = scenarios.landing(physics, edge, AIM)
    if edge.component == X:
        speed = edge.side * scenarios.CRUISING_SPEED
        for n in range(CRUISING_STEPS):
            recorder.step_all(holding(recorder, speed * physics.constants.tau * n, speed))
        follow_plans(recorder, steering, cost, scenarios.upright, 45)
    else:
        lean_all(recorder, edge.side)
        follow_plans(recorder, steering, cost, scenarios.lingering(physics, edge.side), 32)


def land_each_lane(recorder: Recorder, steering: Steering) -> None:
    edges = list(EDGES)
    has_the_models_limits = steering.physics.limits == recorder.model.part(Physics).limits
    for _ in range(ATTEMPTS if steering.predicts_well and has_the_models_limits else 1):
        for edge in edges:
            land_all(recorder, steering, edge)
        gaps = lane_reach(recorder.journal, recorder.model).gaps
        edges = [edge for edge in EDGES if gaps[edge].max() > NEAR_ENOUGH]
        if not edges:
            break


def fall_on_the_last_step(recorder: Recorder, steering: Steering) -> None:
    physics = steering.physics

    def due_at_the_limit(states: Array, n: int) -> Array:
        """How far from just past its limit the pole would be at the end, if it kept its speed."""
        time_left = physics.constants.tau * (FALLING_STEPS - n)
        angle_at_the_end: Array = states[THETA] + time_left * states[THETA + 1]
        return np.abs(angle_at_the_end - 1.025 * physics.theta_limit)

    recorder.reset()
    hold_all(recorder, int(physics.time_limit) - LEANING_STEPS - FALLING_STEPS)
    lean_all(recorder, 1)
    cost = scenarios.falling(physics, 0, 1, FALLING_STEPS)
    follow_plans(recorder, steering, cost, due_at_the_limit, FALLING_STEPS)
