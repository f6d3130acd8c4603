"""What a flight must have reached for each clause to pass, and the reason when it has not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.environments.flight import Flight
from rlref.conformance.evidence.environments.judge import TraceComparison
from rlref.conformance.evidence.environments.pilot import FEWEST_STARTS, STARTS
from rlref.conformance.evidence.environments.reach import (
    DOUBLE_FALLS,
    SIDES,
    THETA,
    X,
    falls_seen,
    nearest_landings,
)
from rlref.conformance.evidence.environments.rows import (
    AUTORESET,
    RESET,
    STEP,
    is_ending,
    is_past_a_limit,
    last_step,
)
from rlref.conformance.evidence.environments.trials import CLAUSES, SAMPLE_NAMES, sampled_starts
from rlref.conformance.evidence.records import Unjudged
from rlref.conformance.evidence.selection import GYM
from rlref.core.cartpole import TIME_LIMIT

FEWEST_STEPS = 100
LEAST_SPEEDS = {"cart": (X + 1, 3.0), "pole": (THETA + 1, 2.0)}
# How near each limit, as a share of it, a step must come from each side.
WIDEST_GAP = 1e-5
# In episodes shorter than this, the cart cannot be brought up to speed or to its limits.
SHORTEST_USEFUL_LIMIT = 200
LIMIT_NAMES = {X: "cart's", THETA: "pole's"}
SIDE_NAMES, WAY_NAMES = {1: "right", -1: "left"}, {1: "outside", -1: "inside"}

Reasons = Iterator[str]


@dataclass(frozen=True)
class Reached:
    flight: Flight
    rows: Any  # those that this clause was held against
    last_step: int  # 500, unless the environment cuts its episodes short

    @property
    def steps(self) -> Any:
        return self.rows[self.rows["kind"] == STEP]

    @property
    def last_steps(self) -> Any:
        return self.rows[(self.rows["kind"] == STEP) & (self.rows["elapsed"] + 1 == self.last_step)]

    def cases(self, clause: str) -> int:
        tally = self.flight.summary.tallies.get(clause)
        return tally.cases if tally else 0


def for_physics(reached: Reached) -> Reasons:
    actions, before = reached.rows["action"], reached.rows["before"]
    if min((actions == 0).sum(), (actions == 1).sum()) < FEWEST_STEPS:
        yield f"fewer than {FEWEST_STEPS} steps were seen with each action"
    for name, (index, speed) in LEAST_SPEEDS.items():
        if not all((side * before[:, index] >= speed).any() for side in SIDES):
            yield f"the {name} could not be brought to a speed of {speed:g} in each direction"


def for_failure(reached: Reached) -> Reasons:
    for (index, side, way), gap in nearest_landings(reached.rows).items():
        if gap > WIDEST_GAP:
            limit = f"the {LIMIT_NAMES[index]} {SIDE_NAMES[side]} limit"
            nearest = f" (the nearest was {gap:.2g})" if np.isfinite(gap) else ""
            yield (
                f"no step could be steered to just {WAY_NAMES[way]} {limit},"
                f" within {WIDEST_GAP:g} of its size{nearest}"
            )
    if falls_seen(reached.rows).isdisjoint(DOUBLE_FALLS):
        yield "no step could be steered past two limits at once"
    if not (met := reached.flight.lanes.met_every_limit()).all():
        yield f"lane {met.argmin()} could not be steered to both sides of each limit"


def has_fallen(steps: Any) -> Any:
    return is_past_a_limit(steps) | (steps["terminated"] != 0)


def for_reward(reached: Reached) -> Reasons:
    if not has_fallen(reached.steps).any():
        yield "no failing step was seen"
    if not len(reached.last_steps):
        yield f"no episode could be steered to step {reached.last_step}"


def for_time_limit(reached: Reached) -> Reasons:
    rows = reached.flight.rows
    last = rows[(rows["kind"] == STEP) & (rows["elapsed"] + 1 == TIME_LIMIT)]
    if not len(last):
        yield f"no episode could be steered to step {TIME_LIMIT}"
    elif has_fallen(last).all():
        yield f"no episode could be steered through step {TIME_LIMIT} without a fall"
    elif not has_fallen(last).any():
        yield f"no episode could be steered to fall on step {TIME_LIMIT}"
    if not (lasted := reached.flight.lanes.longest >= TIME_LIMIT).all():
        yield f"lane {lasted.argmin()} could not be steered to step {TIME_LIMIT}"


def for_start_range(reached: Reached) -> Reasons:
    if len(reached.rows) < FEWEST_STARTS:
        yield f"fewer than {FEWEST_STARTS} starts were seen"


def for_resets(reached: Reached) -> Reasons:
    rows = reached.flight.rows
    lasted = (rows["kind"] == STEP) & (rows["elapsed"] + 1 == reached.last_step)
    if not (lasted & (rows["cut_in"] != 0)).any():
        yield f"no episode after a reset() in mid-episode reached step {reached.last_step}"
    # Where the ending step resets its lane, that is the last thing before the reset().
    after_an_end = np.isin(rows["tick"] - 1, rows["tick"][rows["ended"] != 0])
    if not ((rows["kind"] == RESET) & ((rows["ended"] != 0) | after_an_end)).any():
        yield "no reset() came straight after the end of an episode"


def for_endings(reached: Reached) -> Reasons:
    rows = reached.flight.rows
    steps = rows[rows["kind"] == STEP]
    if not (is_ending(steps) & has_fallen(steps)).any():
        yield "no episode ended in a fall"
    if not (steps["elapsed"] + 1 == reached.last_step).any():
        yield f"no episode could be steered to step {reached.last_step}"
    if reached.flight.summary.is_vector and not (rows["kind"] == AUTORESET).any():
        yield "no lane was reset after the end of its episode"


def for_independence(reached: Reached) -> Reasons:
    rows = reached.flight.rows
    if len(reached.rows) < FEWEST_STEPS:
        yield f"fewer than {FEWEST_STEPS} steps were taken while another lane was reset"
    resets = np.unique(rows["tick"][rows["kind"] == AUTORESET])
    last = rows[(rows["kind"] == STEP) & (rows["elapsed"] + 1 == reached.last_step)]
    resets_before = np.searchsorted(resets, last["tick"] - last["elapsed"], side="right")
    if not (np.searchsorted(resets, last["tick"]) > resets_before).any():
        yield f"no episode reached step {reached.last_step} while another lane was reset"


def for_observations(reached: Reached) -> Reasons:
    rows = reached.flight.rows
    if (rows["kind"] == STEP).sum() < FEWEST_STEPS:
        yield f"fewer than {FEWEST_STEPS} steps were seen"


def for_kept_observations(reached: Reached) -> Reasons:
    yield from for_observations(reached)
    if not is_ending(reached.flight.rows).any():
        yield "no episode ended, so no last observation could be kept"


def for_first_starts(reached: Reached) -> Reasons:
    yield from ()  # finishing the phase is enough: it needs no steering


def for_later_starts(reached: Reached) -> Reasons:
    if not reached.cases("ENV-7"):
        yield "no seed decides even the first start (ENV-4)"
    elif not reached.flight.summary.seeded_restarts:
        yield "no seeded episode came to an end, so no start after one was compared"


def for_samples(reached: Reached) -> Reasons:
    flight = reached.flight
    for kind, name in SAMPLE_NAMES.items():
        wanted = STARTS[kind] * flight.plan.effort
        if (seen := len(sampled_starts(flight.rows, kind, flight.plan.effort))) < wanted:
            yield f"only {seen:,} of {wanted:,} {name} were seen"


REQUIREMENTS: dict[str, Callable[[Reached], Reasons]] = {
    "CART-1": for_physics,
    "CART-2": for_physics,
    "CART-3": for_failure,
    "CART-4": for_reward,
    "CART-5": for_time_limit,
    "CART-6": for_start_range,
    "ENV-1": for_resets,
    "ENV-2": for_endings,
    "ENV-3": for_independence,
    "ENV-4": for_first_starts,
    "ENV-5": for_observations,
    "ENV-6": for_kept_observations,
    "ENV-7": for_later_starts,
    "ENV-8": for_first_starts,
    "RAND-1": for_samples,
}


def unreached(
    flight: Flight, comparisons: Sequence[Comparison], selected: set[str]
) -> Iterator[Unjudged]:
    limit = last_step(flight.rows)
    by_clause = {
        comparison.clause: comparison
        for comparison in comparisons
        if isinstance(comparison, TraceComparison)
    }
    failing = {comparison.clause for comparison in comparisons if comparison.failed} & selected
    for clause in filter(selected.__contains__, CLAUSES):
        if phase := unfinished_phase(flight, clause):
            yield Unjudged(clause, GYM, f"the environment broke before the end of {phase}")
            continue
        rows = by_clause[clause].rows() if clause in by_clause else flight.rows[:0]
        reached = Reached(flight, rows, limit)
        if (reason := next(REQUIREMENTS[clause](reached), None)) is None:
            continue
        # What another finding in this report puts out of reach does not leave the verdict open.
        if limit < SHORTEST_USEFUL_LIMIT and "CART-5" in failing:
            reason = f"episodes end at step {limit} (CART-5), and {reason}"
            yield Unjudged(clause, GYM, reason, undecided=False)
        else:
            is_moot = clause == "ENV-7" and "ENV-4" in failing and not reached.cases(clause)
            yield Unjudged(clause, GYM, reason, undecided=not is_moot)


def unfinished_phase(flight: Flight, clause: str) -> str | None:
    for phase in flight.plan.phases:
        if clause in phase.clauses and phase.name not in flight.summary.phases_finished:
            return phase.name
    return None
