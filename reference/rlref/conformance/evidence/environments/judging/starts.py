"""Samples of the starts in a trace."""

import itertools
from functools import cache

import numpy as np

from rlref.conformance.evidence.environments.driving.driver import FEWEST_STARTS, STARTS
from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.replay import replay
from rlref.conformance.evidence.environments.trace import Integers, Trace
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.subjects.cartpole.inputs import COMPONENTS
from rlref.conformance.subjects.cartpole.starts import (
    has_known_starts,
    places_in_range,
    start_measures,
    varying,
)
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import Measure, independence, likeness, share
from rlref.conformance.subjects.usage import GYM
from rlref.core.notation import Array

SAMPLE_NAMES = {
    "idle": "starts from one reset() after another",
    "ended": "starts after an episode ended",
    "interrupted": "starts from reset() in mid-episode",
}


def sampled_starts(trace: Trace, kind: str, effort: int) -> Integers:
    """The indices of the rows in one sample of starts."""
    had_stepped, had_ended = trace.elapsed > 0, trace.had_ended
    of_kind = {"idle": ~had_stepped, "ended": had_ended, "interrupted": had_stepped & ~had_ended}
    # A size that is fixed in advance keeps the tests exact.
    return np.flatnonzero(~trace.is_step & of_kind[kind])[: STARTS[kind] * effort]


def start_comparison(drive: Drive, kind: str, model: Model) -> SampleComparison | None:
    trace = drive.trace
    indices = sampled_starts(trace, kind, drive.plan.effort)
    if len(indices) < FEWEST_STARTS:
        return None
    n_lanes = int(trace.lane.max()) + 1
    varies = varying(model)

    @cache
    def redraw(other: Model) -> Array:
        starts = np.flatnonzero(~trace.is_step[: indices[-1] + 1])
        return replay(trace[starts], other)[np.searchsorted(starts, indices), :4]

    def measure(sample: Array) -> list[Measure]:
        if not has_known_starts(model):
            return list(map(likeness, COMPONENTS, sample.T, redraw(model).astype(np.float32).T))
        places, was_positive = places_in_range(model, sample), trace.before[indices][:, varies] > 0
        carried = [
            share(f"{name} with the sign that it had before the reset", same, 0.5)
            for name, same in zip(
                itertools.compress(COMPONENTS, varies),
                ((places > 0.5) == was_positive).T,
                strict=True,
            )
        ]
        # A reset() lists the lanes in order.
        across = range(2, n_lanes if kind == "idle" and varies.any() else 0)
        between_lanes = (
            measure
            for gap in across
            for measure in independence(f"starts {gap} lanes apart", places[gap:], places[:-gap])
        )
        return [*start_measures(model, sample, (1, max(n_lanes, 2))), *carried, *between_lanes]

    return SampleComparison(
        "RAND-1",
        GYM,
        cases=0,
        failed=0,
        name=SAMPLE_NAMES[kind],
        inputs={},
        rows=trace.after[indices],
        measure=measure,
        two_samples=not has_known_starts(model),
        redraw=redraw,
        suspects=frozenset({"CART-6", "RAND-1"}),
    )
