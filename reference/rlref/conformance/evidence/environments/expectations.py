"""What a model says that each row of a trace should show, from the observation before it."""

from functools import cached_property

import numpy as np

from rlref.conformance.evidence.environments.trace import OUTCOME, REWARD, SHOWN, Mask, Trace
from rlref.conformance.subjects.cartpole.error_bounds import FLOAT32_BAND, step_tolerances
from rlref.conformance.subjects.cartpole.model import THETA, Physics
from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.notation import Array


class Expectations:
    """For each row and each column that it shows: the value that is due, and its tolerance."""

    def __init__(self, trace: Trace, model: Model) -> None:
        self.trace, self.physics = trace, model.part(Physics)
        self.due, self.tolerances = np.empty((2, len(SHOWN), len(trace)))
        before, after = trace.before.T.copy(), trace.after.T.copy()
        self.expect_states(before, Oracle(model, FLOAT32))
        self.expect_outcomes(before, after)
        self.due, self.tolerances = self.due.T, self.tolerances.T

        low, high = self.physics.start_range
        self.due[~trace.is_step] = [(low + high) / 2] * 4 + [0] * 3
        self.tolerances[~trace.is_step] = [(high - low) / 2 * (1 + FLOAT32.eps)] * 4 + [0] * 3

    def expect_states(self, before: Array, oracle: Oracle) -> None:
        sin, cos = np.sin(before[THETA]), np.cos(before[THETA])
        moved = self.physics.advance(before, self.trace.action.astype(float), sin, cos)
        self.due[:4] = self.physics.kept_state(moved, self.physics.x_limit)
        self.tolerances[:4] = step_tolerances(before, sin, cos, oracle)

    def expect_outcomes(self, before: Array, after: Array) -> None:
        """At a limit an observation cannot say whether the state failed, so either will do."""
        physics = self.physics
        judged, is_out_of_time = (
            physics.judged_state(before, after),
            self.trace.elapsed + 1 >= physics.time_limit,
        )
        surely, maybe = (
            (physics.reward(has_failed, is_out_of_time), *physics.flags(has_failed, is_out_of_time))
            for has_failed in (
                physics.has_failed(judged * (1 + way * FLOAT32_BAND)) for way in (-1, 1)
            )
        )
        for column, due, other in zip(OUTCOME, surely, maybe, strict=True):
            self.due[column], self.tolerances[column] = due, np.not_equal(due, other)
        # What a step pays after a failure that the environment missed is not judged (CART-4).
        self.tolerances[REWARD] += 1e9 * physics.has_failed(before * (1 + FLOAT32_BAND))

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
