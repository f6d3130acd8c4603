"""What a model says that each row of a trace should show, from the observation before it."""

from functools import cached_property

import numpy as np

from rlref.conformance.evidence.environments.replay import replay
from rlref.conformance.evidence.environments.trace import (
    HIDDEN,
    OUTCOME,
    REWARD,
    SHOWN,
    Mask,
    Trace,
)
from rlref.conformance.subjects.cartpole import episode_stages
from rlref.conformance.subjects.cartpole.error_bounds import FLOAT32_BAND, step_tolerances
from rlref.conformance.subjects.cartpole.lanes import has_lane_deviations
from rlref.conformance.subjects.cartpole.model import THETA, Physics
from rlref.conformance.subjects.cartpole.starts import normal_deviation
from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.notation import Array

ANYTHING = 1e9  # the tolerance of what is not judged


class Expectations:
    """For each row and each column that it shows: the value that is due, and its tolerance."""

    def __init__(self, trace: Trace, model: Model) -> None:
        self.trace, self.physics = trace, model.part(Physics)
        self.due, self.tolerances = np.zeros((2, len(SHOWN), len(trace)))
        before, after = trace.before.T.copy(), trace.after.T.copy()
        moved = self.expect_states(before, Oracle(model, FLOAT32))
        self.expect_outcomes(before, after, moved)
        self.due, self.tolerances = self.due.T, self.tolerances.T

        lows, highs = np.array(self.physics.start_ranges).T
        room = (highs - lows) / 2 + FLOAT32.eps * np.maximum(-lows, highs)
        self.due[~trace.is_step] = [*(lows + highs) / 2, 0, 0, 0, 0]
        self.tolerances[~trace.is_step] = [
            *room + ANYTHING * bool(normal_deviation(model)),
            0,
            0,
            0,
            0,
        ]
        if has_lane_deviations(model) and len(trace):
            self.expect_of_lanes(replay(trace, model))

    def expect_states(self, before: Array, oracle: Oracle) -> Array:
        sin, cos = np.sin(before[THETA]), np.cos(before[THETA])
        moved = self.physics.advance(before, self.trace.action.astype(float), sin, cos)
        self.due[:4] = self.physics.kept_state(moved, self.physics.x_limit)
        self.tolerances[:4] = step_tolerances(before, sin, cos, oracle)
        self.tolerances[:4, self.trace.is_hidden] = np.inf
        return np.asarray(moved)

    def expect_outcomes(self, before: Array, after: Array, moved: Array) -> None:
        """At a limit an observation cannot say whether the state failed, so either will do."""
        physics, trace = self.physics, self.trace
        is_predicted = trace.is_hidden | physics.alters_the_state
        band = FLOAT32_BAND * (1 + is_predicted)
        judged = physics.judged_state(before, np.where(is_predicted, moved, after))
        is_out_of_time = trace.elapsed + 1 >= physics.time_limit
        surely, maybe = (
            (physics.reward(has_failed, is_out_of_time), *physics.flags(has_failed, is_out_of_time))
            for has_failed in (physics.has_failed(judged * (1 + way * band)) for way in (-1, 1))
        )
        for column, due, other in zip(OUTCOME, surely, maybe, strict=True):
            self.due[column], self.tolerances[column] = (
                due,
                np.abs(np.subtract(due, other, dtype=float)),
            )
        # Any float32 near a reward that float32 cannot hold will do.
        reward = self.due[REWARD]
        self.tolerances[REWARD] += 2 * np.abs(reward - reward.astype(np.float32))
        # What a step pays after a failure that the environment missed is not judged (CART-4).
        if physics.judged_state is episode_stages.judged_state.default:
            self.tolerances[REWARD] += ANYTHING * physics.has_failed(before * (1 + FLOAT32_BAND))
        self.due[HIDDEN] = physics.shows_a_start(trace.terminated, trace.truncated, trace.elapsed)

    def expect_of_lanes(self, replayed: Array) -> None:
        trace, stepped = self.trace, self.trace.is_step
        self.due[stepped, :4] = replayed[stepped, :4]
        is_clear = ~(stepped & self.near_a_limit)
        self.due[is_clear, 4:7] = replayed[is_clear, 4:7]
        self.tolerances[~is_clear, 4:7] = ANYTHING
        shows_a_start = self.physics.shows_a_start(
            trace.terminated, trace.truncated, replayed[:, 7]
        )
        self.due[:, 7] = stepped & shows_a_start

    @cached_property
    def wrong(self) -> Mask:
        return ~(np.abs(self.trace.shown - self.due) <= self.tolerances)

    @cached_property
    def near_a_limit(self) -> Mask:
        after, band, has_failed = self.trace.after.T, 3 * FLOAT32_BAND, self.physics.has_failed
        return np.asarray(has_failed(after * (1 - band)) != has_failed(after * (1 + band)))

    @cached_property
    def leeway(self) -> Array:
        errors = np.nan_to_num(self.trace.shown - self.due)
        return np.asarray(leeway(self.tolerances, errors, FLOAT32))
