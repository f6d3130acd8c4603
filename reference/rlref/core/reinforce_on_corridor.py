"""REINFORCE in the short corridor, with or without a baseline."""

import math
from collections.abc import Sequence

import numpy as np

from rlref.core.actions import ACTIONS, Action
from rlref.core.arguments import (
    Array,
    Vector,
    count,
    each_one_of,
    finite,
    non_negative,
    proper_fraction,
    vector,
)
from rlref.core.corridor import MAX_STEPS, START, corridor_step
from rlref.core.randomness import Randomness, as_draws
from rlref.core.reinforce import discounted_returns, reinforce_step
from rlref.core.softmax import Preferences, sample_action, softmax_prob_right


def corridor_rollout(
    theta: Vector, max_steps: int = MAX_STEPS, rng: Randomness = None
) -> tuple[list[Action], list[float]]:
    """The actions and rewards of one episode, cut off after `max_steps` (REIN-2)."""
    draws = as_draws(rng)
    p = softmax_prob_right(theta)
    s, actions, rewards = START, [], []
    for _ in range(count("max_steps", max_steps, 1)):
        a = sample_action(p, draws)
        s, reward, done = corridor_step(s, a)
        actions.append(a)
        rewards.append(reward)
        if done:
            break
    return actions, rewards


def reinforce_update(
    theta: Vector,
    w: float,
    actions: Sequence[Action],
    rewards: Vector,
    alpha_theta: float,
    alpha_w: float | None = None,
) -> tuple[Preferences, float]:
    """θ and w after learning from one episode. With no `alpha_w`, w stays as it is.

    The update is online: each step takes π from the θ that the step before left (REIN-4).
    """
    left, right = vector("theta", theta, 2)
    w = finite("w", w)
    actions = each_one_of("actions", actions, ACTIONS)
    alpha_theta = non_negative("alpha_theta", alpha_theta)
    baseline_rate = 0.0 if alpha_w is None else non_negative("alpha_w", alpha_w)

    returns = discounted_returns(vector("rewards", rewards, len(actions)), 1.0)
    for t, a in enumerate(actions):
        d_left, d_right, w = reinforce_step(
            (left, right), w, a, returns[t], alpha_theta, baseline_rate
        )
        left, right = left + d_left, right + d_right
    return (left, right), w


def initial_preferences(p_right: float) -> Preferences:
    """The θ with sum zero whose π(right) is `p_right`."""
    d = math.log(p_right / (1 - p_right))
    return -d / 2, d / 2


def reinforce_corridor(
    n_episodes: int,
    alpha_theta: float,
    alpha_w: float | None = None,
    init_p_right: float = 0.05,
    rng: Randomness = None,
    max_steps: int = MAX_STEPS,
) -> tuple[Array, Array]:
    """Each episode's total reward, and π(right) after learning from it (REIN-6)."""
    count("n_episodes", n_episodes)
    count("max_steps", max_steps, 1)
    non_negative("alpha_theta", alpha_theta)
    if alpha_w is not None:
        non_negative("alpha_w", alpha_w)
    draws = as_draws(rng)

    theta, w = initial_preferences(proper_fraction("init_p_right", init_p_right)), 0.0
    totals, p_hist = np.zeros(n_episodes), np.zeros(n_episodes)
    for k in range(n_episodes):
        actions, rewards = corridor_rollout(theta, max_steps, draws)
        theta, w = reinforce_update(theta, w, actions, rewards, alpha_theta, alpha_w)
        totals[k] = sum(rewards)
        p_hist[k] = softmax_prob_right(theta)
    return totals, p_hist
