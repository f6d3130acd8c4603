"""Measuring a port's own limits on the way, so that it is steered to those and not to the model's.

Only steering uses these. What they are called is for the diagnosis to say, from the whole trace.
"""

import math

import numpy as np

from rlref.conformance.evidence.environments.driving import lockstep
from rlref.conformance.evidence.environments.driving.recorder import Recorder
from rlref.conformance.evidence.environments.journal import Summary
from rlref.conformance.subjects.accepted import read_deviation
from rlref.conformance.subjects.cartpole import episode_stages, motion_stages
from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.cartpole.error_bounds import FLOAT32_BAND, moves_otherwise
from rlref.conformance.subjects.cartpole.measuring import (
    LIMIT_ALTERNATIVES,
    Steps,
    bracket,
    likeliest_limit,
)
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.core.cartpole import THETA_LIMIT, TIME_LIMIT
from rlref.core.notation import LEFT, RIGHT


def steering_model(model: Model, summary: Summary) -> Model:
    steered = model.also(*map(read_deviation, summary.steered_by))
    if steered.part(Physics).time_limit == math.inf:
        return steered.also(episode_stages.other_time_limit.at(TIME_LIMIT))
    return steered


def steers_otherwise(model: Model) -> bool:
    """Whether its physics or its limits may put some of the scenarios out of reach."""
    limits = (
        episode_stages.x_limit,
        episode_stages.theta_limit,
        episode_stages.failure,
        episode_stages.judged_state,
        episode_stages.time_limit,
    )
    return moves_otherwise(model) or any(stage in model.picks for stage in limits)


class Survey:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.summary = recorder, recorder.journal.summary
        self.brackets: dict[int, tuple[float, float]] = {}  # of the limits that were just moved
        self.adopt()

    def adopt(self, *deviations: Deviation) -> None:
        self.summary.steered_by += map(str, deviations)
        self.physics = steering_model(self.recorder.model, self.summary).part(Physics)
        self.is_as_usual = not self.summary.steered_by and not steers_otherwise(self.recorder.model)
        is_swapped = self.physics.direction(RIGHT) < self.physics.direction(LEFT)
        for lane in self.recorder.lanes:
            lane.left = RIGHT if is_swapped else LEFT
            lane.room = min(self.physics.theta_limit / THETA_LIMIT, 1.0)

    def measure_the_push(self, steps: Steps) -> None:
        gains = (steps.after[1] - steps.before[1]) * (2 * steps.actions - 1)
        if len(gains) and np.median(gains) < 0:
            self.adopt(motion_stages.actions_swapped.at())

    def measure_the_limits(self, steps: Steps) -> None:
        reached, self.brackets = steps.reached(self.physics), {}
        for component, alternative in LIMIT_ALTERNATIVES.items():
            low, high = bracket(steps, reached, self.physics, component)
            limit, band = self.physics.limits[component], 2 * FLOAT32_BAND
            if high < math.inf and not low * (1 - band) <= limit <= high * (1 + band):
                likeliest = alternative.at(likeliest_limit(component, low, high))
                if likeliest.is_allowed:
                    self.adopt(likeliest)
                    self.brackets[component] = low, high

    def measure_the_time_limit(self, steps: Steps) -> None:
        """By holding the pole up until it is stopped, unless the model's limit has been seen."""
        limit, lived = self.recorder.model.part(Physics).time_limit, steps.elapsed[~steps.has_ended]
        if lived.max(initial=0) + 2 == limit:
            return
        recorder, lane = self.recorder, self.recorder.lanes[0]
        recorder.reset()
        for step in range(1, LONGEST_EPISODE + 2):
            _, _, theta, _ = lane.seen
            lockstep.hold_all(recorder, 1)
            if lane.ended or lane.elapsed == 0:
                was_upright = abs(theta) < self.physics.theta_limit / 2
                if was_upright and step >= lived.max(initial=0) + 2 and step <= LONGEST_EPISODE:
                    self.adopt(episode_stages.other_time_limit.at(step))
                break
        recorder.reset()
