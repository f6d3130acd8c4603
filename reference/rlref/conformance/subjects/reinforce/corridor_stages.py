"""The stages of REINFORCE in the corridor: the episode, the update and the run."""

from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.reinforce.learner_stages import LearnerStages, Theta
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.corridor import GOAL, START
from rlref.core.notation import LEFT, RIGHT, Action, Vector
from rlref.core.randomness import Draws
from rlref.core.reinforce_on_corridor import initial_preferences
from rlref.core.softmax import Preferences


@Stage
def cap(max_steps: int) -> int:
    return max_steps


@cap.bug("REIN-2", "max_steps is ignored, and the cap is always 1000")
def cap_ignored(max_steps: int) -> int:
    return 1000


@cap.bug("REIN-2", "an episode may take max_steps + 1 steps")
def cap_one_late(max_steps: int) -> int:
    return max_steps + 1


@cap.bug("REIN-2", "episodes stop at 1000 steps even when max_steps is larger")
def cap_never_above_1000(max_steps: int) -> int:
    return min(max_steps, 1000)


@Stage
def at_the_goal(draws: Draws) -> None:
    pass


@at_the_goal.bug(
    "REIN-2", "one more action is sampled after the goal is reached; take one draw for each step"
)
def extra_draw_at_the_goal(draws: Draws) -> None:
    draws.random()


def added(theta: Theta, change: Preferences, observation: Vector, action: Action) -> Theta:
    return theta[LEFT] + change[LEFT], theta[RIGHT] + change[RIGHT]


learner = LearnerStages(move=added)


@learner.move.bug("REIN-3", "only the right preference moves; both do, by opposite amounts")
def only_right_preference_moves(
    theta: Theta, change: Preferences, observation: Vector, action: Action
) -> Theta:
    return theta[LEFT], theta[RIGHT] + change[RIGHT]


@learner.move.bug(
    "REIN-3", "preferences are clamped to [-10, 10] after each step; nothing is clamped"
)
def preferences_clamped_in_update(
    theta: Theta, change: Preferences, observation: Vector, action: Action
) -> Theta:
    return tuple(min(max(each, -10), 10) for each in added(theta, change, observation, action))


@learner.theta_for_pi.choice(
    "REIN-4", "pi comes from the theta that the episode began with; take it afresh at each step"
)
def theta_frozen_for_the_episode(first: Theta, latest: Theta) -> Theta:
    return first


@learner.order.choice("REIN-4", "steps are applied last to first; apply them first to last")
def steps_replayed_backwards(n_steps: int) -> Sequence[int]:
    return range(n_steps)[::-1]


@learner.rate.choice(
    "REIN-4", "the update is averaged over the episode's steps; each step counts in full"
)
def update_divided_by_length(alpha_theta: float, n_steps: int) -> float:
    return alpha_theta / n_steps


@learner.gamma.choice("REIN-4", "returns are discounted by 0.99; the corridor has no discount")
def corridor_discounted(gamma: float) -> float:
    return 0.99


@learner.carried_w.bug("REIN-6", "w goes back to 0 in each episode; it carries over")
def baseline_forgotten_each_episode(w: float) -> float:
    return 0.0


@learner.learns_from.bug(
    "REIN-6", "episodes that reach max_steps are not learned from; every episode is"
)
def capped_episodes_skipped(n_steps: int, max_steps: int) -> bool:
    return n_steps < max_steps


@learner.schedule.choice("REIN-6", "alpha_theta is halved every 500 episodes; it is constant")
def step_size_halves_late(alpha_theta: float, episode: int) -> float:
    return alpha_theta * 0.5 ** (episode // 500)


@Stage
def recorded_theta(before: Preferences, after: Preferences) -> Preferences:
    """Whose π(right) is recorded for an episode."""
    return after


@recorded_theta.bug("REIN-6", "pi(right) is recorded before the update; record it after")
def probability_recorded_early(before: Preferences, after: Preferences) -> Preferences:
    return before


first_theta = Stage(initial_preferences)


@first_theta.bug("REIN-6", "init_p_right is ignored, and the run always starts from 0.05")
def initial_probability_ignored(p_right: float) -> Preferences:
    return initial_preferences(0.05)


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
