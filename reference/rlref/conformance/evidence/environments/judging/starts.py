"""Samples of the starts in a trace."""

import numpy as np

from rlref.conformance.evidence.environments.driving.driver import FEWEST_STARTS, STARTS
from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.judging.replay import replayed_starts
from rlref.conformance.evidence.environments.trace import Integers, Trace
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.evidence.selection import GYM
from rlref.conformance.subjects.cartpole.inputs import COMPONENTS
from rlref.conformance.subjects.cartpole.own_generator import places_in_range, start_measures
from rlref.conformance.subjects.shared.statistics import Measure, independence, share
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


def start_comparison(drive: Drive, kind: str) -> SampleComparison | None:
    trace, model = drive.trace, drive.plan.model
    indices = sampled_starts(trace, kind, drive.plan.effort)
    if len(indices) < FEWEST_STARTS:
        return None
    n_lanes = int(trace.lane.max()) + 1
    last_states = trace.before[indices]
    if kind == "ended":  # where the start was shown in place of the last state (ENV-2), any will do
        last_states[(last_states == trace.after[indices]).all(axis=1)] = 1

    def measure(sample: Array) -> list[Measure]:
        places = places_in_range(model, sample)
        carried = [
            share(f"{name} with the sign that it had before the reset", same, 0.5)
            for name, same in zip(COMPONENTS, ((places > 0.5) == (last_states > 0)).T, strict=True)
        ]
        across = range(2, n_lanes if kind == "idle" else 0)  # a reset() lists the lanes in order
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
        two_samples=False,
        redraw=lambda other: replayed_starts(trace[: indices[-1] + 1], other)[indices],
        clauses=frozenset({"CART-6", "RAND-1"}),
    )
