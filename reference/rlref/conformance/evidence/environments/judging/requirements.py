"""What a drive must have reached for each clause to pass, and the reason when it has not."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.environments.driving.driver import (
    FEWEST_STARTS,
    SHORTEST_USEFUL_LIMIT,
    STARTS,
)
from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.driving.survey import steering_model, steers_otherwise
from rlref.conformance.evidence.environments.judging.starts import SAMPLE_NAMES, sampled_starts
from rlref.conformance.evidence.environments.judging.steps import TraceComparison
from rlref.conformance.evidence.environments.reach import (
    DOUBLE_FALLS,
    SIDES,
    falls_seen,
    is_past_a_limit,
    nearest_landings,
)
from rlref.conformance.evidence.environments.trace import AUTORESET, RESET, Mask, Trace
from rlref.conformance.evidence.records import Unjudged
from rlref.conformance.subjects.cartpole import interface_stages
from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.cartpole.lanes import LANE_ALTERNATIVES, has_lane_deviations
from rlref.conformance.subjects.cartpole.model import THETA, Physics, X
from rlref.conformance.subjects.cartpole.starts import normal_deviation
from rlref.conformance.subjects.usage import GYM
from rlref.core.notation import LEFT, RIGHT

FEWEST_STEPS = 100
LEAST_SPEEDS = {"cart": (X + 1, 3.0), "pole": (THETA + 1, 2.0)}
# How near each limit, as a share of it, a step must come from each side.
WIDEST_GAP = 1e-5
LIMIT_NAMES = {X: "cart's", THETA: "pole's"}
SIDE_NAMES, WAY_NAMES = {1: "right", -1: "left"}, {1: "outside", -1: "inside"}

Reasons = Iterator[str]


@dataclass(frozen=True)
class Reached:
    drive: Drive
    judged: Trace  # the rows that this clause was held against
    last_step: float  # of the port's own episodes

    @property
    def physics(self) -> Physics:
        return self.drive.plan.model.part(Physics)

    def has_fallen(self, trace: Trace) -> Mask:
        is_in_time = trace.elapsed + 1 < self.last_step  # after that the flag may mean either
        return trace.is_step & (
            is_past_a_limit(trace, self.physics) | (trace.terminated & is_in_time)
        )

    def cases(self, clause: str) -> int:
        tally = self.drive.summary.tallies.get(clause)
        return tally.cases if tally else 0


def for_physics(reached: Reached) -> Reasons:
    actions, before = reached.judged.action, reached.judged.before
    if min((actions == LEFT).sum(), (actions == RIGHT).sum()) < FEWEST_STEPS:
        yield f"fewer than {FEWEST_STEPS} steps were seen with each action"
    for name, (index, speed) in LEAST_SPEEDS.items():
        if not all((side * before[:, index] >= speed).any() for side in SIDES):
            yield f"the {name} could not be brought to a speed of {speed:g} in each direction"


def for_failure(reached: Reached) -> Reasons:
    for edge, gap in nearest_landings(reached.judged, reached.physics).items():
        if gap > WIDEST_GAP:
            limit = f"the {LIMIT_NAMES[edge.component]} {SIDE_NAMES[edge.side]} limit"
            nearest = f" (the nearest was {gap:.2g})" if np.isfinite(gap) else ""
            yield (
                f"no step could be steered to just {WAY_NAMES[edge.way]} {limit},"
                f" within {WIDEST_GAP:g} of its size{nearest}"
            )
    if falls_seen(reached.judged, reached.physics).isdisjoint(DOUBLE_FALLS):
        yield "no step could be steered past two limits at once"
    if not (met := reached.drive.lanes.met_every_limit()).all():
        yield f"lane {met.argmin()} could not be steered to both sides of each limit"


def for_reward(reached: Reached) -> Reasons:
    if not reached.has_fallen(reached.judged).any():
        yield "no failing step was seen"
    if not reached.judged.is_step_number(reached.last_step).any():
        yield f"no episode could be steered to step {reached.last_step:g}"


def for_time_limit(reached: Reached) -> Reasons:
    trace, limit = reached.drive.trace, reached.physics.time_limit
    if limit == math.inf:
        if not trace.is_step_number(LONGEST_EPISODE + 1).any():
            yield f"no episode could be steered past step {LONGEST_EPISODE:,}"
        return
    fell = reached.has_fallen(trace[trace.is_step_number(limit)])
    if not len(fell):
        yield f"no episode could be steered to step {limit:g}"
    elif fell.all():
        yield f"no episode could be steered through step {limit:g} without a fall"
    elif not fell.any():
        yield f"no episode could be steered to fall on step {limit:g}"
    if not (lasted := reached.drive.lanes.longest >= limit).all():
        yield f"lane {lasted.argmin()} could not be steered to step {limit:g}"


def for_start_range(reached: Reached) -> Reasons:
    if len(reached.judged) < FEWEST_STARTS:
        yield f"fewer than {FEWEST_STARTS} starts were seen"


def for_resets(reached: Reached) -> Reasons:
    trace = reached.drive.trace
    if not (trace.is_step_number(reached.last_step) & trace.cut_in).any():
        yield f"no episode after a reset() in mid-episode reached step {reached.last_step:g}"
    # Where the ending step resets its lane, that is the last thing before the reset().
    after_an_end = np.isin(trace.tick - 1, trace.tick[trace.had_ended])
    if not ((trace.kind == RESET) & (trace.had_ended | after_an_end)).any():
        yield "no reset() came straight after the end of an episode"


def for_endings(reached: Reached) -> Reasons:
    trace = reached.drive.trace
    if not (trace.is_ending & reached.has_fallen(trace)).any():
        yield "no episode ended in a fall"
    if not trace.is_step_number(reached.last_step).any():
        yield f"no episode could be steered to step {reached.last_step:g}"
    if reached.drive.summary.is_vector and not (trace.kind == AUTORESET).any():
        yield "no lane was reset after the end of its episode"


def for_independence(reached: Reached) -> Reasons:
    trace = reached.drive.trace
    if len(reached.judged) < FEWEST_STEPS:
        yield f"fewer than {FEWEST_STEPS} steps were taken while another lane was reset"
    resets = np.unique(trace.tick[trace.kind == AUTORESET])
    last = trace[trace.is_step_number(reached.last_step)]
    resets_before = np.searchsorted(resets, last.tick - last.elapsed, side="right")
    if not (np.searchsorted(resets, last.tick) > resets_before).any():
        yield f"no episode reached step {reached.last_step:g} while another lane was reset"


def for_observations(reached: Reached) -> Reasons:
    if reached.drive.trace.is_step.sum() < FEWEST_STEPS:
        yield f"fewer than {FEWEST_STEPS} steps were seen"


def for_kept_observations(reached: Reached) -> Reasons:
    yield from for_observations(reached)
    if not reached.drive.trace.is_ending.any():
        yield "no episode ended, so no last observation could be kept"


def for_first_starts(reached: Reached) -> Reasons:
    yield from ()  # finishing the phase is enough: it needs no steering


def for_later_starts(reached: Reached) -> Reasons:
    if not reached.cases("ENV-7"):
        yield "no seed decides even the first start (ENV-4)"
    elif not reached.drive.summary.seeded_restarts:
        yield "no seeded episode came to an end, so no start after one was compared"


def for_samples(reached: Reached) -> Reasons:
    drive = reached.drive
    for kind, name in SAMPLE_NAMES.items():
        wanted = STARTS[kind] * drive.plan.effort
        if (seen := len(sampled_starts(drive.trace, kind, drive.plan.effort))) < wanted:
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
    drive: Drive, comparisons: Sequence[Comparison], selected: set[str]
) -> Iterator[Unjudged]:
    model = drive.plan.model
    limit = steering_model(model, drive.summary).part(Physics).time_limit
    by_clause = {
        comparison.clause: comparison
        for comparison in comparisons
        if isinstance(comparison, TraceComparison)
    }
    failing = {comparison.clause for comparison in comparisons if comparison.failed} & selected
    for clause in filter(selected.__contains__, REQUIREMENTS):
        if reason := ruled_out_by_the_model(drive, clause):
            yield Unjudged(clause, GYM, reason, undecided=False)
            continue
        if phase := unfinished_phase(drive, clause):
            yield Unjudged(clause, GYM, f"the environment broke before the end of {phase}")
            continue
        judged = by_clause[clause].trace() if clause in by_clause else drive.trace[:0]
        reached = Reached(drive, judged, limit)
        if (reason := next(REQUIREMENTS[clause](reached), None)) is None:
            continue
        # What another finding in this report puts out of reach does not leave the verdict open.
        if limit < SHORTEST_USEFUL_LIMIT and "CART-5" in failing:
            reason = f"episodes end at step {limit:g} (CART-5), and {reason}"
            yield Unjudged(clause, GYM, reason, undecided=False)
        elif steers_otherwise(model) or has_lane_deviations(model):
            # Every step was the model's own, or has failed, so the model is what stood in the way.
            yield Unjudged(clause, GYM, f"under the accepted deviations {reason}", undecided=False)
        else:
            is_unseeded = "ENV-4" in failing or interface_stages.ignored_seeds in model.picks
            is_moot = clause == "ENV-7" and is_unseeded and not reached.cases(clause)
            yield Unjudged(clause, GYM, reason, undecided=not is_moot)


def ruled_out_by_the_model(drive: Drive, clause: str) -> str | None:
    model, summary = drive.plan.model, drive.summary
    if clause == "CART-6" and normal_deviation(model):
        return "the accepted starts have no bounds"
    of_lanes = (
        each.alternative for each in model.deviations if each.alternative in LANE_ALTERNATIVES
    )
    if summary.num_envs > len(summary.watched) and any(clause in each.clauses for each in of_lanes):
        return f"the accepted deviation can be followed in only {len(summary.watched)} lanes"
    return None


def unfinished_phase(drive: Drive, clause: str) -> str | None:
    for phase in drive.plan.phases:
        if clause in phase.clauses and phase.name not in drive.summary.phases_finished:
            return phase.name
    return None
