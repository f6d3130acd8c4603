"""The stages of REINFORCE in the corridor: the episode, and the start and record of a run."""

import numpy as np

from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.corridor import GOAL, START
from rlref.core.randomness import Draws
from rlref.core.reinforce_on_corridor import initial_preferences
from rlref.core.softmax import Preferences


@Stage
def cap(max_steps: int) -> int:
    return max_steps


@cap.bug("REIN-2", "an episode may take max_steps + 1 steps")
def cap_one_late(max_steps: int) -> int:
    return max_steps + 1


@cap.bug("REIN-2", "an episode may take only max_steps - 1 steps")
def cap_one_early(max_steps: int) -> int:
    return max_steps - 1


CAP = Parameter(1, LONGEST_EPISODE - 1, (1000,), is_whole=True)
fixed_cap = cap.set_to(
    "cap", CAP, "REIN-2", "episodes are capped at {} steps, whatever max_steps is"
)


@cap.bug_of(CAP, "REIN-2", "episodes stop at {} steps even when max_steps is larger")
def cap_never_above(most: float, max_steps: int) -> int:
    return min(max_steps, int(most))


@cap.choice("REIN-2", "episodes have no cap, whatever max_steps is")
def no_cap(max_steps: int) -> int:
    return LONGEST_EPISODE + 1


@Stage
def at_the_goal(draws: Draws) -> None:
    pass


@at_the_goal.bug(
    "REIN-2",
    "one more action is sampled after the goal is reached; take one draw for each step",
    is_incidental=True,
    keeps_distributions=True,
)
def extra_draw_at_the_goal(draws: Draws) -> None:
    draws.random()


@Stage
def recorded_theta(before: Preferences, after: Preferences) -> Preferences:
    """Whose π(right) is recorded for an episode."""
    return after


@recorded_theta.bug("REIN-6", "pi(right) is recorded before the update; record it after")
def probability_recorded_early(before: Preferences, after: Preferences) -> Preferences:
    return before


first_theta = Stage(initial_preferences)


@first_theta.bug_of(
    Parameter(0.001, 0.999, (0.05, 0.5)),
    "REIN-6",
    "init_p_right is ignored, and the run always starts from {}",
)
def initial_probability_ignored(fixed: float, p_right: float) -> Preferences:
    return initial_preferences(fixed)


@first_theta.bug("REIN-6", "init_p_right is taken as the chance of going left")
def initial_probability_of_left(p_right: float) -> Preferences:
    return initial_preferences(p_right)[::-1]


@first_theta.bug("REIN-6", "the run starts from (-d, d); it must start from (-d/2, d/2)")
def initial_preferences_doubled(p_right: float) -> Preferences:
    left, right = initial_preferences(p_right)
    return 2 * left, 2 * right


@Stage
def first_cell(last_cell: int) -> int:
    return START


@first_cell.bug(
    "REIN-6",
    "after a capped episode the next starts where it stopped; every episode starts in cell 0",
)
def cell_carried_over_the_cap(last_cell: int) -> int:
    return START if last_cell == GOAL else last_cell


@Stage
def run_draws(draws: Draws) -> Draws:
    return draws


@run_draws.bug(
    "RAND-3", "with its own generator every run is the same, as when it is seeded again in each"
)
def own_runs_share_a_seed(draws: Draws) -> Draws:
    return np.random.default_rng(0)
