"""A flight played again by a faulty reference, put in the port's place before each step."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.rows import AUTORESET, STEP, could_be_a_start
from rlref.conformance.faults.fault import Copy, Fault
from rlref.conformance.faults.lanes import Outcome
from rlref.core.arguments import Array

LOST: Outcome = ((np.nan,) * 4, np.nan, False, False)
COLUMNS = ("lane", "kind", "action", "elapsed", "before", "after")


def remembers(fault: Fault) -> bool:
    """Whether what the fault shows in one row may depend on the rows before."""
    return any(module == "lanes" for module, _, _ in fault.edits)


def replay(rows: Any, indices: Any, fault: Fault) -> Iterator[Outcome]:
    """What the fault would have shown in each of these rows."""
    copy, counts_rightly = Copy(fault.edits), not remembers(fault)
    n_lanes = int(rows["lane"].max()) + 1
    lanes = copy["lanes"].Lanes(n_lanes, copy["generator"].Generator(0))
    # A fault that shows a start out of turn cannot know the port's, so it is lent the port's.
    after = LOST[0]
    lanes.next_start = lambda: tuple(after) if could_be_a_start(after) else LOST[0]
    for first in range(0, len(indices), 200):  # most suspects are cleared within a few rows
        part = rows[indices[first : first + 200]]
        columns = (part[name].tolist() for name in COLUMNS)
        for number, kind, action, elapsed, before, after in zip(*columns, strict=True):  # noqa: B007
            lane = int(number)
            lanes.envs[lane].state = tuple(before)
            if counts_rightly:
                lanes.envs[lane].elapsed = int(elapsed)
            try:
                if kind != STEP:
                    yield lanes.restart(lane, kind == AUTORESET)
                else:
                    yield lanes.advance(lane, int(action))
            except (ArithmeticError, ValueError):
                yield LOST


def replayed_starts(rows: Any, fault: Fault) -> Array:
    """The rows' observations, with each start redrawn by the fault."""
    starts = np.flatnonzero(rows["kind"] != STEP)
    redrawn: Array = rows["after"].copy()
    redrawn[starts] = [outcome[0] for outcome in replay(rows, starts, fault)]
    return redrawn
