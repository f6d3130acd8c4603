"""Recognising a step that shows a start in place of the state that it reached, flagged or not.

No step moves a position far from where its velocity leads, whatever the forces are. So a start is
a jump of that kind, into the range of starts, and larger than the errors of the port's real steps.
"""

from collections.abc import Sequence

import numpy as np

from rlref.conformance.evidence.environments.trace import Integers, Mask
from rlref.conformance.subjects.cartpole.model import THETA, Physics
from rlref.conformance.targets.environments.environment import Starts, Stepped, Table
from rlref.core.notation import Array

LEAST_JUMP = 1e-4
LESSONS = 60  # how many calls the port's errors, and its range of starts, are learned from
MARGIN = 5  # on what was learned
# Before this step only a flag can end an episode. A start there is a reset that was left pending.
EARLIEST_UNFLAGGED = 5


class Restarts:
    def __init__(self, physics: Physics) -> None:
        self.physics, self.tau = physics, physics.constants.tau
        self.range = float(np.abs(physics.start_ranges).max()) * (1 + 1e-6)
        self.errors = np.zeros(4)
        self.steps_to_learn_from = self.resets_to_learn_from = LESSONS
        # Whether a lane goes on from a start that it shows with a flag, and is not reset again.
        self.goes_on: bool | None = None
        self.in_doubt: Starts = {}

    def note_reset(self, table: Table) -> None:
        self.in_doubt = {}
        if self.resets_to_learn_from:
            self.resets_to_learn_from -= 1
            if (largest := float(np.abs(table).max())) > self.range:
                self.range = MARGIN * largest

    def may_be_one(self, before: Sequence[float], shown: Sequence[float]) -> bool:
        """A quick test for one lane, which spares nearly every step the full one."""
        x_jump = shown[0] - before[0] - self.tau * before[1]
        theta_jump = shown[2] - before[2] - self.tau * before[3]
        if shown[5] or shown[6]:
            return bool(self.goes_on) or max(abs(x_jump), abs(theta_jump)) > LEAST_JUMP
        if abs(x_jump) <= LEAST_JUMP and abs(theta_jump) <= LEAST_JUMP:
            return False
        return self.steps_to_learn_from > 0 or max(map(abs, shown[:4])) <= self.range

    def predicted(self, before: Array, actions: Integers) -> Array:
        sin, cos = np.sin(before[:, THETA]), np.cos(before[:, THETA])
        return np.array(self.physics.advance(before.T, actions.astype(float), sin, cos)).T

    def jumps(self, before: Array, after: Array) -> Mask:
        moves = after[:, ::2] - before[:, ::2] - self.tau * before[:, 1::2]
        is_beyond = np.abs(moves) > LEAST_JUMP
        return is_beyond[:, 0] | is_beyond[:, 1]

    def are_unusual(self, errors: Array) -> Mask:
        return np.asarray((errors > MARGIN * self.errors + LEAST_JUMP).any(axis=1))

    def unmask(
        self,
        before: Array,
        elapsed: Integers,
        is_stepped: Mask,
        actions: Integers,
        stepped: Stepped,
    ) -> Starts:
        """The starts that were shown. The predicted state takes the place of each in the table."""
        table = stepped.table
        suspects = is_stepped & self.jumps(before, table[:, :4])
        must_be = np.zeros(len(table), bool)
        if self.goes_on:
            must_be = is_stepped & table[:, 5:].any(axis=1)
            must_be[list(stepped.starts)] = False
        lanes = np.flatnonzero(suspects | must_be)
        if not len(lanes):
            return {}

        before, elapsed, shown = before[lanes], elapsed[lanes], table[lanes, :4]
        predicted = self.predicted(before, actions[lanes])
        errors, size = np.abs(shown - predicted), np.abs(shown).max(axis=1)
        is_flagged = table[lanes, 5:].any(axis=1)
        could_be = np.where(
            is_flagged,
            size <= MARGIN * self.range,
            (size <= self.range) & (elapsed + 1 >= EARLIEST_UNFLAGGED),
        )
        if self.steps_to_learn_from:
            self.steps_to_learn_from -= 1
            real = errors[~could_be & ~is_flagged & (elapsed > 0)]
            self.errors = np.fmax(self.errors, real.max(axis=0, initial=0))
        has_moved = (shown != before).any(axis=1)
        has_fallen = np.asarray(self.physics.has_failed(shown.T))
        are_starts = must_be[lanes] | (
            could_be & has_moved & ~has_fallen & self.are_unusual(errors)
        )
        table[lanes[are_starts], :4] = predicted[are_starts]
        return dict(zip(lanes[are_starts].tolist(), shown[are_starts].tolist(), strict=True))

    def begun(self, shown: Starts, stepped: Stepped) -> Starts:
        """The starts from which the lanes of a vector environment go on."""
        begun = {
            lane: start
            for lane, start in shown.items()
            if self.goes_on or not stepped.table[lane, 5:].any()
        }
        begun |= stepped.starts
        if self.goes_on is None:
            self.in_doubt = {lane: start for lane, start in shown.items() if lane not in begun}
        return begun

    def begun_a_step_ago(self, actions: Integers, table: Table) -> Starts:
        """The step after the first hidden ending tells whether its lane went on."""
        if not self.in_doubt:
            return {}
        starts, self.in_doubt = self.in_doubt, {}
        before, after = np.array(list(starts.values())), table[list(starts), :4]
        errors = np.abs(after - self.predicted(before, actions[list(starts)]))
        self.goes_on = not (self.jumps(before, after) & self.are_unusual(errors)).all()
        return starts if self.goes_on else {}
