"""The stages of a learner's loops: over the steps of an update, and over the episodes of a run."""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.notation import LEFT, RIGHT, Action, Vector
from rlref.core.reinforce import discounted_returns
from rlref.core.softmax import Preferences

Theta = Any  # two preferences in the corridor, and two rows on CartPole


@Stage
def theta_for_pi(first: Theta, latest: Theta) -> Theta:
    return latest


@theta_for_pi.choice(
    "REIN-4 PG-1",
    "one summed step is taken: pi comes from the theta that the episode began with",
    cost="In the corridor it is steadier: at alpha = 2^-9, 0.4% of runs collapse,"
    " against 93% online.",
)
def one_step_an_episode(first: Theta, latest: Theta) -> Theta:
    return first


@Stage
def order(n_steps: int) -> Sequence[int]:
    return range(n_steps)


@order.choice("REIN-4 PG-1", "steps are applied last to first, not first to last")
def steps_replayed_backwards(n_steps: int) -> Sequence[int]:
    return range(n_steps)[::-1]


@order.bug("REIN-4 PG-1", "the episode's last step is not learned from")
def last_step_not_learned(n_steps: int) -> Sequence[int]:
    return range(n_steps - 1)


@order.bug("REIN-4 PG-1", "the episode's first step is not learned from")
def first_step_not_learned(n_steps: int) -> Sequence[int]:
    return range(1, n_steps)


@Stage
def rate(alpha_theta: float, n_steps: int, n_episodes: int) -> float:
    return alpha_theta


@rate.choice(
    "REIN-4 PG-1",
    "the update is averaged over its steps, not summed",
    cost="It biases the gradient. For a linear policy that lasts about 335 steps, the expected"
    " update's cosine with the summed one was 0.71, over 20,000 episodes.",
)
def update_divided_by_length(alpha_theta: float, n_steps: int, n_episodes: int) -> float:
    return alpha_theta / n_steps


@rate.choice("REIN-6 PG-3", "the update is averaged over its episodes, not summed")
def update_averaged_over_episodes(alpha_theta: float, n_steps: int, n_episodes: int) -> float:
    return alpha_theta / n_episodes


@Stage
def discounts(gamma: float, n_steps: int) -> list[float]:
    return list(itertools.accumulate([gamma] * (n_steps - 1), operator.mul, initial=1.0))


@discounts.choice(
    "PG-2",
    "the step of theta lacks the factor gamma^t",
    cost="The update is then not the gradient of the discounted return,"
    " though nearly all code does this.",
)
def gamma_power_left_out(gamma: float, n_steps: int) -> list[float]:
    return [1.0] * n_steps


@discounts.bug("PG-2", "step t is scaled by gamma^(t+1); the first step's factor is 1")
def gamma_power_starts_late(gamma: float, n_steps: int) -> list[float]:
    return discounts.default(gamma, n_steps + 1)[1:]


@discounts.bug("PG-2", "the powers of gamma run from the last step to the first")
def gamma_power_reversed(gamma: float, n_steps: int) -> list[float]:
    return discounts.default(gamma, n_steps)[::-1]


@Stage
def baseline_rate(alpha_w: float, discount: float) -> float:
    return alpha_w


@baseline_rate.choice("PG-2", "gamma^t scales the step of w too, not only that of theta")
def gamma_power_on_the_baseline(alpha_w: float, discount: float) -> float:
    return alpha_w * discount


@Stage
def change(step: Preferences, action: Action) -> Preferences:
    """What is added to each preference."""
    return step


@change.bug("REIN-3 PG-1", "only the right preference moves; both do, by opposite amounts")
def only_right_preference_moves(step: Preferences, action: Action) -> Preferences:
    return 0.0, step[RIGHT]


@change.bug("REIN-3 PG-1", "only the weights of the action taken move; those of both actions do")
def only_own_weights_move(step: Preferences, action: Action) -> Preferences:
    return (step[LEFT], 0.0) if action == LEFT else (0.0, step[RIGHT])


@change.choice_of(
    Parameter(1e-4, 10, (1,)),
    "REIN-3 PG-1",
    "each step's change to a preference is clipped to +-{}",
)
def step_clip(limit: float, step: Preferences, action: Action) -> Preferences:
    return min(max(step[LEFT], -limit), limit), min(max(step[RIGHT], -limit), limit)


@Stage
def bonus(p_right: float) -> float:
    """What is added to the right preference's gradient, and taken off the left's."""
    return 0.0


@bonus.choice_of(
    Parameter(1e-4, 10, (0.01,)), "REIN-3 PG-1", "an entropy bonus with a weight of {} is added"
)
def entropy_bonus(weight: float, p_right: float) -> float:
    if p_right in (0, 1):
        return 0.0
    return weight * p_right * (1 - p_right) * math.log((1 - p_right) / p_right)


@Stage
def shrinkage(rate: float) -> float:
    """The share of θ that each step takes off."""
    return 0.0


@shrinkage.choice_of(
    Parameter(1e-7, 1, (0.01, 1e-3, 1e-4)), "REIN-3 PG-1", "each step has a weight decay of {}"
)
def weight_decay(decay: float, rate: float) -> float:
    return rate * decay


@Stage
def kept_weights(theta: Theta) -> Theta:
    return theta


@kept_weights.bug_of(
    Parameter(0.1, 100, (10,)),
    "REIN-3 PG-1",
    "theta is clamped to +-{} after each step; nothing is clamped",
)
def theta_clamp(limit: float, theta: Theta) -> Theta:
    return np.clip(theta, -limit, limit).tolist()


@Stage
def finished(first: Theta, latest: Theta, alpha_theta: float) -> Theta:
    """θ after the update's last step."""
    return latest


@finished.choice_of(
    Parameter(1e-3, 1e3, (1, 0.5, 5, 10)),
    "REIN-3 PG-1",
    "the update's gradient is clipped to a norm of {}",
)
def gradient_norm_clip(limit: float, first: Theta, latest: Theta, alpha_theta: float) -> Theta:
    move = np.subtract(latest, first)
    length = float(np.linalg.norm(move))
    if length <= limit * alpha_theta:
        return latest
    return (first + move * (limit * alpha_theta / length)).tolist()


@finished.choice_of(
    Parameter(1e-3, 1e3, (1, 0.5, 5, 10)),
    "REIN-3 PG-1",
    "each number in the update's gradient is clipped to +-{}",
)
def gradient_clip(limit: float, first: Theta, latest: Theta, alpha_theta: float) -> Theta:
    most = limit * alpha_theta
    return (first + np.subtract(latest, first).clip(-most, most)).tolist()


@finished.choice("REIN-3 PG-1", "the mean of the two actions' weights is taken off both")
def theta_recentred(first: Theta, latest: Theta, alpha_theta: float) -> Theta:
    return (latest - np.mean(latest, axis=0)).tolist()


@Stage
def observations(seen: Sequence[Vector]) -> Sequence[Vector]:
    return seen


@observations.bug(
    "PG-1", "each step learns from the observation after its action; use the one before"
)
def cartpole_next_observation(seen: Sequence[Vector]) -> Sequence[Vector]:
    return [*seen[1:], *seen[-1:]]


batch_size: Stage[Callable[[], float]] = constant(1)
episodes_an_update = batch_size.set_to(
    "episodes-an-update",
    Parameter(2, 1000, (2, 4, 5, 8, 10, 16, 32), is_whole=True),
    "REIN-6 PG-3",
    "theta is updated once every {} episodes",
)

scales_by_batch = constant(False)


@scales_by_batch.choice("REIN-6 PG-3", "the returns of an update's episodes are scaled together")
def returns_scaled_by_batch() -> bool:
    return True


@Stage
def run_gamma(gamma: float) -> float:
    return gamma


fixed_gamma = run_gamma.set_to(
    "gamma-ignored",
    Parameter(0.05, 1, (0.99,)),
    "PG-3",
    "gamma is ignored, and {} is always used",
    is_choice=False,
)


@Stage
def learns_from(n_steps: int, max_steps: float) -> bool:
    return True


@learns_from.bug(
    "REIN-6 PG-3", "episodes that reach the cap on steps are not learned from; every episode is"
)
def capped_episodes_skipped(n_steps: int, max_steps: float) -> bool:
    return n_steps < max_steps


@Stage
def carried_w(w: float) -> float:
    return w


@carried_w.bug("REIN-6 PG-3", "w goes back to 0 in each episode; it carries over")
def baseline_forgotten_each_episode(w: float) -> float:
    return 0.0


@Stage
def schedule(alpha_theta: float, episode: int, n_episodes: int) -> float:
    return alpha_theta


@schedule.choice_of(
    Parameter(1, 5000, (500, 100, 1000), is_whole=True),
    "REIN-6 PG-3",
    "alpha_theta is halved every {} episodes",
)
def step_size_halves_every(
    period: float, alpha_theta: float, episode: int, n_episodes: int
) -> float:
    return float(alpha_theta * 0.5 ** (episode // period))


@schedule.choice_of(
    Parameter(0.5, 0.999999, (0.99, 0.999)),
    "REIN-6 PG-3",
    "alpha_theta is multiplied by {} after each episode",
)
def step_size_decay(factor: float, alpha_theta: float, episode: int, n_episodes: int) -> float:
    return alpha_theta * factor**episode


@schedule.choice_of(
    Parameter(1e-5, 10, (1,)), "REIN-6 PG-3", "in episode k, alpha_theta is divided by 1 + {} k"
)
def step_size_harmonic(slope: float, alpha_theta: float, episode: int, n_episodes: int) -> float:
    return alpha_theta / (1 + slope * episode)


@schedule.choice("REIN-6 PG-3", "alpha_theta falls in a straight line to 0 over the run")
def step_size_linear(alpha_theta: float, episode: int, n_episodes: int) -> float:
    return alpha_theta * (1 - episode / n_episodes)


@Stage
def total(rewards: Sequence[float], gamma: float) -> float:
    """What is recorded of an episode."""
    return sum(rewards)


@total.bug("REIN-6 PG-3", "the discounted return is recorded; record the plain sum of the rewards")
def discounted_total_recorded(rewards: Sequence[float], gamma: float) -> float:
    return discounted_returns(rewards, gamma)[0]


@total.bug("REIN-6 PG-3", "the number of steps is recorded; record the sum of the rewards")
def length_recorded(rewards: Sequence[float], gamma: float) -> float:
    return len(rewards)
