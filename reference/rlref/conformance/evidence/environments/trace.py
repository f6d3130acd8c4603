"""A trace: a row for each thing that each lane showed, with what its lane was doing at the time."""

import struct
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlref.conformance.subjects.cartpole.inputs import COMPONENTS
from rlref.conformance.subjects.cartpole.measuring import Steps
from rlref.core.notation import Array

Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

STEP, RESET, AUTORESET = range(3)

ROW = np.dtype(
    [
        ("before", "f8", 4),
        ("shown", "f8", 8),
        ("tick", "i8"),
        ("lane", "i4"),
        ("elapsed", "i4"),
        ("kind", "i1"),
        ("action", "i1"),
        ("had_ended", "?"),
        ("cut_in", "?"),
    ],
    align=True,
)
PACKED_ROW = struct.Struct("=4d8dqiibb??4x")
# The columns of `shown`. Where a step showed a start, its state is the one that was predicted.
SHOWN = (*COMPONENTS, "reward", "terminated", "truncated", "showed a start")
STATE, POSITIONS, VELOCITIES = [0, 1, 2, 3], [0, 2], [1, 3]
OUTCOME, REWARD, TERMINATED, TRUNCATED, HIDDEN = [4, 5, 6], [4], [5], [6], [7]


class Trace:
    def __init__(self, rows: NDArray[np.void]) -> None:
        self.rows = rows
        # The call: rows with one tick come from one reset or step of the whole environment.
        self.tick: Integers = rows["tick"]
        self.lane: Integers = rows["lane"]
        self.kind: Integers = rows["kind"]
        self.action: Integers = rows["action"]
        # The lane until then. `cut_in` says that its episode began with a reset() out of turn.
        self.before: Array = rows["before"]
        self.elapsed: Integers = rows["elapsed"]
        self.had_ended: Mask = rows["had_ended"]
        self.cut_in: Mask = rows["cut_in"]
        # What it showed.
        self.shown: Array = rows["shown"]
        self.after: Array = self.shown[:, :4]

    @staticmethod
    def of(data: bytes) -> "Trace":
        return Trace(np.frombuffer(data, ROW))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Mask | Integers | slice) -> "Trace":
        return Trace(self.rows[chosen])

    @cached_property
    def is_step(self) -> Mask:
        return np.equal(self.kind, STEP)

    @cached_property
    def terminated(self) -> Mask:
        return np.not_equal(self.shown[:, 5], 0)

    @cached_property
    def truncated(self) -> Mask:
        return np.not_equal(self.shown[:, 6], 0)

    @cached_property
    def is_hidden(self) -> Mask:
        return np.not_equal(self.shown[:, 7], 0)

    @property
    def is_flagged(self) -> Mask:
        return self.terminated | self.truncated

    @property
    def is_ending(self) -> Mask:
        return self.is_flagged | self.is_hidden

    def is_step_number(self, n: float) -> Mask:
        """Counting from 1 in each episode."""
        return self.is_step & np.equal(self.elapsed + 1, n)

    def steps(self, tolerances: Array | None = None) -> Steps:
        """Its steps, for measuring. Only a fit of the physics needs the state's tolerances."""
        steps = self[self.is_step]
        return Steps(
            before=steps.before.T,
            actions=steps.action.astype(float),
            elapsed=steps.elapsed.astype(float),
            after=steps.after.T,
            tolerances=np.zeros_like(steps.after.T)
            if tolerances is None
            else tolerances[self.is_step].T,
            rewards=steps.shown[:, 4],
            terminated=steps.terminated,
            truncated=steps.truncated,
            is_hidden=steps.is_hidden,
        )


def float32_text(value: float) -> str:
    return str(np.float32(value)).removesuffix(".0")
