"""What each row of a flight should have shown, judged from the observation before it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.rows import STEP
from rlref.conformance.subjects.cartpole.operations import COMPONENTS, FLOAT32_BAND
from rlref.conformance.subjects.shared.error_bounds import leeway, step_tolerances
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.core.arguments import Array
from rlref.core.cartpole import START_RANGE, TIME_LIMIT, advance, has_failed

# What a row shows, as columns.
SHOWN = (*COMPONENTS, "reward", "terminated", "truncated")
POSITIONS, VELOCITIES, REWARD, TERMINATED, TRUNCATED = [0, 2], [1, 3], [4], [5], [6]
STATE, OUTCOME = [0, 1, 2, 3], [4, 5, 6]


@dataclass(frozen=True)
class Log:
    """A flight's rows, and for each the columns shown, expected and tolerated."""

    rows: Any
    shown: Array
    expected: Array
    tolerances: Array

    @cached_property
    def wrong(self) -> Any:
        return ~(np.abs(self.shown - self.expected) <= self.tolerances)

    @cached_property
    def near_a_limit(self) -> Any:
        after, band = self.rows["after"].T, 3 * FLOAT32_BAND
        return has_failed(after * (1 - band)) != has_failed(after * (1 + band))

    @cached_property
    def leeway(self) -> Any:
        return leeway(self.tolerances, np.nan_to_num(self.shown - self.expected), FLOAT32)


def read_log(rows: Any) -> Log:
    before, after = rows["before"].T.copy(), rows["after"].T.copy()
    shown = np.array([*after, *(rows[name] for name in SHOWN[4:])]).T
    sin, cos, ones = np.sin(before[2]), np.cos(before[2]), np.ones(len(rows))
    surely, maybe = (has_failed(after * (1 + way * FLOAT32_BAND)) for way in (-1, 1))
    moved, late = advance(before, rows["action"], sin, cos), rows["elapsed"] + 1 >= TIME_LIMIT
    expected = np.array([*moved, ones, surely, late]).T
    # What a step pays after a failure that the environment missed is not this clause's concern.
    unjudged = has_failed(before * (1 + FLOAT32_BAND)) * 1e9
    flags = unjudged, np.not_equal(surely, maybe), 0 * ones
    tolerances = np.array([*step_tolerances(before, sin, cos, FLOAT32), *flags]).T
    starts = rows["kind"] != STEP
    expected[starts], tolerances[starts] = 0, [START_RANGE * (1 + FLOAT32.eps)] * 4 + [0] * 3
    return Log(rows, shown, expected, tolerances)


def float32_text(value: float) -> str:
    return str(np.float32(value)).removesuffix(".0")
