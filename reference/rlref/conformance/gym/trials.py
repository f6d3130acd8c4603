"""All the trials of a flight, and what the flight is known to have covered."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlref.conformance.checks.sampled import SampledTrial
from rlref.conformance.checks.samplings import start_measures
from rlref.conformance.checks.statistics import Measure, independence, share
from rlref.conformance.faults.fault import Fault
from rlref.conformance.gym.flight import (
    FALLS,
    SIDES,
    STARTS,
    Flight,
    fell,
    nearest_landing,
)
from rlref.conformance.gym.judge import OPERATION, float32_text, step_trials
from rlref.conformance.gym.missions import LIMIT, THETA, X
from rlref.conformance.gym.recorder import STEP
from rlref.conformance.gym.replay import replayed_starts
from rlref.conformance.operations.cartpole import COMPONENTS
from rlref.conformance.result import Example
from rlref.conformance.trial import Trial
from rlref.core.arguments import Array
from rlref.core.cartpole import START_RANGE

CLAUSES = (*(f"CART-{n}" for n in range(1, 7)), *(f"ENV-{n}" for n in range(1, 6)), "RAND-1")
SAMPLE_NAMES = {
    "idle": "starts from one reset() after another",
    "ended": "starts after an episode ended",
    "interrupted": "starts from reset() in mid-episode",
}
TOO_FEW = 100


@dataclass(eq=False)
class PlainTrial(Trial):
    """A single observation, whose example says all that there is to say."""

    shown: Example

    def example(self) -> Example:
        return self.shown

    def suspects(self) -> frozenset[str]:
        return frozenset()

    def reproduced_by(self, fault: Fault) -> bool:
        return False


def start_trial(rows: Any, kind: str, effort: int) -> SampledTrial | None:
    starts, stepped, ended = rows["kind"] != STEP, rows["elapsed"] > 0, rows["ended"] != 0
    chosen = starts & {"idle": ~stepped, "ended": ended, "interrupted": stepped & ~ended}[kind]
    # A size that is fixed in advance keeps the tests exact.
    indices = np.flatnonzero(chosen)[: STARTS[kind] * effort]
    if len(indices) < TOO_FEW:
        return None
    n_lanes = int(rows["lane"].max()) + 1
    last_states = rows["before"][indices]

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
        return replayed_starts(rows[: indices[-1] + 1], fault)[indices]

    evidence = SAMPLE_NAMES[kind], dict[str, str](), rows["after"][indices], measure, False
    suspects = frozenset({"CART-6", "RAND-1"})
    return SampledTrial("RAND-1", OPERATION, 0, 0, *evidence, redraw, suspects)


def flight_trials(flight: Flight, effort: int, samples_starts: bool) -> Iterator[Trial]:
    yield from step_trials(flight)
    first, second = (" ".join(map(float32_text, start[:4])) for start in flight.seeded_starts)
    reseeded = Example({"call": "reset(seed=n), twice"}, "the second start", first, second, "0")
    differs = not np.array_equal(*flight.seeded_starts, equal_nan=True)
    yield PlainTrial("ENV-4", OPERATION, 1, int(differs), reseeded)
    seen = flight.rows["after"].ravel()
    with np.errstate(over="ignore"):
        extra = seen[(seen != seen.astype(np.float32)) & np.isfinite(seen)].tolist()
    rounded, shown = (float32_text(extra[0]), repr(extra[0])) if extra else ("", "")
    widened = Example({"call": "reset() or step()"}, "an observation", rounded, shown, "0")
    yield PlainTrial("ENV-5", OPERATION, len(seen), len(extra), widened)
    if samples_starts:
        yield from filter(None, (start_trial(flight.rows, kind, effort) for kind in SAMPLE_NAMES))


def coverage(flight: Flight) -> Iterator[str]:
    rows = flight.rows
    steps = rows["before"][rows["kind"] == STEP]
    x_speed, theta_speed = np.nan_to_num(np.abs(steps[:, 1::2])).max(axis=0)
    yield f"{len(steps):,} steps, at speeds to {x_speed:.3g} (cart) and {theta_speed:.3g} (pole)"
    x_gap, theta_gap = (
        LIMIT[i] * max(nearest_landing(rows, i, *each) for each in itertools.product(SIDES, SIDES))
        for i in (X, THETA)
    )
    yield f"each limit met from both sides, within {x_gap:.1g} (cart) and {theta_gap:.1g} (pole)"
    falls = sum(fell(rows, *fall) for fall in FALLS)
    yield f"{falls} of {len(FALLS)} planned falls: on steps 499 and 500, and past two limits"
    if flight.num_envs > 1:
        yield "that is over all lanes; each one crossed every limit and ran to the time limit"
    if (watched := len(flight.watched)) < flight.num_envs:
        yield f"{watched} of the {flight.num_envs} lanes were watched, spread from first to last"
