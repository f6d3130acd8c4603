"""REINFORCE in the short corridor, with or without a baseline."""

import math
from collections.abc import Sequence

import numpy as np

from rlref.core.corridor import MAX_STEPS, START, corridor_step
from rlref.core.notation import LEFT, RIGHT, Action, Array, Vector
from rlref.core.randomness import Draws
from rlref.core.reinforce import discounted_returns, preference_change
from rlref.core.softmax import Preferences, sample_action, softmax_prob_right


def initial_preferences(p_right: float) -> Preferences:
    """The θ with sum zero whose π(right) is `p_right`."""
    d = math.log(p_right / (1 - p_right))
    return -d / 2, d / 2


def corridor_rollout(
    theta: Preferences, rng: Draws, max_steps: int = MAX_STEPS
) -> tuple[list[Action], list[float]]:
    """The actions and rewards of one episode, cut off after `max_steps` (REIN-2)."""
    p = softmax_prob_right(theta)
    s, actions, rewards = START, [], []
    for _ in range(max_steps):
        a = sample_action(p, rng)
        s, r, done = corridor_step(s, a)
        actions.append(a)
        rewards.append(r)
        if done:
            break
    return actions, rewards


def reinforce_update(
    theta: Preferences,
    w: float,
    actions: Sequence[Action],
    rewards: Vector,
    alpha_theta: float,
    alpha_w: float | None = None,
) -> tuple[Preferences, float]:
    """θ and w after learning from one episode. With no `alpha_w`, w stays as it is.

    The update is online: each step takes π from the θ that the step before left (REIN-4).
    """
    returns = discounted_returns(rewards, 1.0)
    for t, a in enumerate(actions):
        advantage = returns[t] - w  # taken before w moves (REIN-5)
        change = preference_change(theta, a, advantage, alpha_theta)
        theta = theta[LEFT] + change[LEFT], theta[RIGHT] + change[RIGHT]
        if alpha_w is not None:
            w += alpha_w * advantage
    return theta, w


def reinforce_corridor(
    n_episodes: int,
    alpha_theta: float,
    rng: Draws,
    alpha_w: float | None = None,
    init_p_right: float = 0.05,
    max_steps: int = MAX_STEPS,
) -> tuple[Array, Array]:
    """Each episode's total reward, and π(right) after learning from it (REIN-6)."""
    theta = initial_preferences(init_p_right)
    w = 0.0
    totals = np.zeros(n_episodes)
    p_hist = np.zeros(n_episodes)
    for k in range(n_episodes):
        actions, rewards = corridor_rollout(theta, rng, max_steps)
        theta, w = reinforce_update(theta, w, actions, rewards, alpha_theta, alpha_w)
        totals[k] = sum(rewards)
        p_hist[k] = softmax_prob_right(theta)
    return totals, p_hist
