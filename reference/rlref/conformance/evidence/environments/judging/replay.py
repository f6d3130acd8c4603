"""A trace played again by a model, which is put in the port's place before each step."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.environments.trace import AUTORESET, STEP, Integers, Trace
from rlref.conformance.subjects.cartpole.lanes import Lanes, has_lane_deviations
from rlref.conformance.subjects.cartpole.model import Outcome
from rlref.conformance.subjects.generator.model import Generator
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.environments.environment import could_be_a_start
from rlref.core.notation import Array

LOST: Outcome = ((np.nan,) * 4, np.nan, False, False)
BATCH = 200  # most models are ruled out within a few rows


def replay(trace: Trace, indices: Integers, model: Model) -> Iterator[Outcome]:
    """What the model would have shown in each of these rows."""
    lanes = Lanes(model, int(trace.lane.max()) + 1, Generator(model, 0))
    counts_its_own_steps = has_lane_deviations(model)
    for first in range(0, len(indices), BATCH):
        part = trace[indices[first : first + BATCH]]
        # A model that shows a start out of turn cannot know the port's, so it is lent the port's.
        starts = np.where(could_be_a_start(part.after)[:, None], part.after, np.nan)
        columns = part.lane, part.kind, part.action, part.elapsed, part.before, starts
        for index, kind, action, elapsed, before, start in zip(
            *(each.tolist() for each in columns), strict=True
        ):
            lane = lanes.lanes[index]
            lane.state = tuple(before)
            if not counts_its_own_steps:
                lane.elapsed, lane.has_ended = elapsed, False
            try:
                if kind == STEP:
                    yield lanes.step(index, action, tuple(start))
                else:
                    yield lanes.reset(index, is_automatic=kind == AUTORESET)
            except (ArithmeticError, ValueError):
                yield LOST


def replayed_starts(trace: Trace, model: Model) -> Array:
    """The trace's observations, with each start drawn again by the model."""
    starts = np.flatnonzero(~trace.is_step)
    redrawn = trace.after.copy()
    redrawn[starts] = [outcome[0] for outcome in replay(trace, starts, model)]
    return redrawn
