"""A trace played again by a model's lanes, which are put in the port's place before each step."""

import numpy as np

from rlref.conformance.evidence.environments.trace import AUTORESET, STEP, Trace
from rlref.conformance.subjects.cartpole.lanes import Lanes
from rlref.conformance.subjects.cartpole.model import Outcome
from rlref.conformance.subjects.generator.model import Generator
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.notation import Array

LOST: Outcome = ((np.nan,) * 4, np.nan, False, False)


def replay(trace: Trace, model: Model) -> Array:
    """For each row: the state, reward and flags that the model shows, and its count of steps."""
    lanes = Lanes(model, int(trace.lane.max()) + 1, Generator(model, 0))
    for index, first in zip(*np.unique(trace.lane, return_index=True), strict=True):
        lanes.lanes[index].elapsed = int(trace.elapsed[first])
    # A model that shows a start out of turn cannot know the port's, so it is lent the port's.
    widest = np.abs(lanes.physics.start_ranges).max() * (1 + 1e-6)
    starts = np.where(np.abs(trace.after) <= widest, trace.after, np.nan)
    has_fallen = trace.terminated & ~trace.truncated
    columns = (
        trace.lane,
        trace.kind,
        trace.action,
        trace.before,
        starts,
        trace.is_ending,
        has_fallen,
    )
    rows = []
    for index, kind, action, before, start, is_ending, fell in zip(
        *(each.tolist() for each in columns), strict=True
    ):
        lane = lanes.lanes[index]
        lane.state, elapsed = tuple(before), lane.elapsed
        try:
            if kind == STEP:
                state, *outcome = lanes.step(index, action, tuple(start))
                # Right at a limit the model may fall where the port does not.
                lane.has_ended, lane.has_fallen = is_ending, fell
            else:
                state, *outcome = lanes.reset(index, is_automatic=kind == AUTORESET)
        except (ArithmeticError, ValueError):
            state, *outcome = LOST
        rows.append((*state, *outcome, elapsed))
    return np.array(rows, float)
