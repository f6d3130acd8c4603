"""All the comparisons of a flight."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.environments.flight import Flight
from rlref.conformance.evidence.environments.journal import Tally
from rlref.conformance.evidence.environments.judge import OPERATION, step_comparisons
from rlref.conformance.evidence.environments.log import float32_text
from rlref.conformance.evidence.environments.pilot import FEWEST_STARTS, STARTS
from rlref.conformance.evidence.environments.replay import replayed_starts
from rlref.conformance.evidence.environments.rows import STEP
from rlref.conformance.evidence.own_generator.sampling import start_measures
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.faults.fault import Fault
from rlref.conformance.subjects.cartpole.operations import COMPONENTS
from rlref.conformance.subjects.shared.statistics import Measure, independence, share
from rlref.core.arguments import Array
from rlref.core.cartpole import START_RANGE

CLAUSES = (*(f"CART-{n}" for n in range(1, 7)), *(f"ENV-{n}" for n in range(1, 9)), "RAND-1")
SAMPLE_NAMES = {
    "idle": "starts from one reset() after another",
    "ended": "starts after an episode ended",
    "interrupted": "starts from reset() in mid-episode",
}


def sampled_starts(rows: Any, kind: str, effort: int) -> Any:
    """The indices of the rows in one sample of starts."""
    starts, stepped, ended = rows["kind"] != STEP, rows["elapsed"] > 0, rows["ended"] != 0
    chosen = starts & {"idle": ~stepped, "ended": ended, "interrupted": stepped & ~ended}[kind]
    # A size that is fixed in advance keeps the tests exact.
    return np.flatnonzero(chosen)[: STARTS[kind] * effort]


def start_comparison(rows: Any, kind: str, effort: int) -> SampleComparison | None:
    indices = sampled_starts(rows, kind, effort)
    if len(indices) < FEWEST_STARTS:
        return None
    n_lanes = int(rows["lane"].max()) + 1
    last_states = rows["before"][indices]
    if kind == "ended":  # where the start was shown in place of the last state (ENV-2), any will do
        last_states[(last_states == rows["after"][indices]).all(axis=1)] = 1

    def measure(sample: Array) -> list[Measure]:
        carried = [
            share(f"{name} with the sign that it had before the reset", same, 0.5)
            for name, same in zip(COMPONENTS, ((sample > 0) == (last_states > 0)).T, strict=True)
        ]
        across = range(2, n_lanes if kind == "idle" else 0)  # a reset() lists the lanes in order
        places = sample / (2 * START_RANGE) + 0.5
        between_lanes = (
            measure
            for gap in across
            for measure in independence(f"starts {gap} lanes apart", places[gap:], places[:-gap])
        )
        return [*start_measures(sample, (1, max(n_lanes, 2))), *carried, *between_lanes]

    def redraw(fault: Fault) -> Array:
        redrawn: Array = replayed_starts(rows[: indices[-1] + 1], fault)[indices]
        return redrawn

    evidence = SAMPLE_NAMES[kind], dict[str, str](), rows["after"][indices], measure, False
    suspects = frozenset({"CART-6", "RAND-1"})
    return SampleComparison("RAND-1", OPERATION, 0, 0, *evidence, redraw, suspects)


def float32_tally(rows: Any) -> Tally:
    """The observed numbers, and those that float32 cannot hold (ENV-5)."""
    seen = rows["after"].ravel()
    extra = seen[(seen != seen.astype(np.float32)) & np.isfinite(seen)].tolist()
    if not extra:
        return Tally(len(seen))
    inputs = {"call": "reset() or step()"}
    example = Example(inputs, "an observation", float32_text(extra[0]), repr(extra[0]), "0")
    return Tally(len(seen), len(extra), example)


def flight_comparisons(flight: Flight) -> Iterator[Comparison]:
    yield from step_comparisons(flight)
    tallies = flight.summary.tallies | {"ENV-5": float32_tally(flight.rows)}
    if flight.plan.samples_starts:
        drawn = (start_comparison(flight.rows, kind, flight.plan.effort) for kind in SAMPLE_NAMES)
        samples = [comparison for comparison in drawn if comparison]
        yield from samples
        if any(comparison.failed for comparison in samples):
            tallies.pop("RAND-1", None)  # each lane's own starts would only say it again
    for clause, tally in sorted(tallies.items()):
        if tally.cases:
            yield PlainComparison(clause, OPERATION, tally.cases, tally.failed, tally.example)
