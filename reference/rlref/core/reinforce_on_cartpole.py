"""REINFORCE on CartPole: the corridor's rule, with preferences linear in the observation.

θ has a row of four weights for each action, and an action's preference is its row · obs.
"""

from collections.abc import Sequence

import numpy as np

from rlref.core.actions import ACTIONS, LEFT, RIGHT, Action
from rlref.core.arguments import (
    Array,
    Vector,
    count,
    each_one_of,
    finite,
    fraction,
    matrix,
    non_negative,
    vector,
)
from rlref.core.cartpole import State, cartpole_observe, cartpole_reset, cartpole_timed_step
from rlref.core.policy import dot
from rlref.core.randomness import Draws, Randomness, as_draws
from rlref.core.reinforce import discounted_returns, reinforce_step
from rlref.core.softmax import Preferences, sample_action, softmax_prob_right

Row = tuple[float, float, float, float]


def preferences(theta: Sequence[Vector] | Array, observation: Vector) -> Preferences:
    return dot(theta[LEFT], observation), dot(theta[RIGHT], observation)


def moved(row: Vector, step: float, observation: Vector) -> Row:
    """row + step·observation, as a preference's gradient in its own row is the observation."""
    return (
        row[0] + step * observation[0],
        row[1] + step * observation[1],
        row[2] + step * observation[2],
        row[3] + step * observation[3],
    )


def cartpole_rollout(theta: Array, draws: Draws) -> tuple[list[State], list[Action], list[float]]:
    """One episode: what was seen before each step, what was done, and what it paid."""
    rows = theta.tolist()
    state, done = cartpole_reset(draws), False
    observations, actions, rewards = [], [], []
    elapsed = 0
    while not done:
        observation = cartpole_observe(state)
        action = sample_action(softmax_prob_right(preferences(rows, observation)), draws)
        state, reward, terminated, truncated = cartpole_timed_step(state, action, elapsed)
        observations.append(observation)
        actions.append(action)
        rewards.append(reward)
        elapsed, done = elapsed + 1, terminated or truncated
    return observations, actions, rewards


def reinforce_cartpole_update(
    theta: Sequence[Vector] | Array,
    w: float,
    observations: Sequence[Vector] | Array,
    actions: Sequence[Action],
    rewards: Vector,
    alpha_theta: float,
    alpha_w: float,
    gamma: float,
) -> tuple[Array, float]:
    """θ and w after learning from one episode, online, from its first step to its last (PG-1)."""
    (left, right), w = matrix("theta", theta, 2, 4), finite("w", w)
    actions = each_one_of("actions", actions, ACTIONS)
    seen = matrix("observations", observations, len(actions), 4)
    alpha_theta = non_negative("alpha_theta", alpha_theta)
    alpha_w, gamma = non_negative("alpha_w", alpha_w), fraction("gamma", gamma)

    returns = discounted_returns(vector("rewards", rewards, len(actions)), gamma)
    discount = 1.0  # γᵗ, which scales θ's step and not the baseline's (PG-2)
    for observation, action, g in zip(seen, actions, returns, strict=True):
        current = preferences((left, right), observation)
        d_left, d_right, w = reinforce_step(current, w, action, g, alpha_theta * discount, alpha_w)
        left, right = moved(left, d_left, observation), moved(right, d_right, observation)
        discount *= gamma
    return np.array([left, right]), w


def reinforce_cartpole(
    n_episodes: int = 5000,
    alpha_theta: float = 2**-10,
    alpha_w: float = 2**-10,
    gamma: float = 0.99,
    rng: Randomness = None,
) -> tuple[Array, Array]:
    """Each episode's total reward, and the final θ, from θ = 0 and w = 0 (PG-3)."""
    non_negative("alpha_theta", alpha_theta)
    non_negative("alpha_w", alpha_w)
    fraction("gamma", gamma)
    draws = as_draws(rng)

    theta, w = np.zeros((2, 4)), 0.0
    totals = np.zeros(count("n_episodes", n_episodes))
    for k in range(n_episodes):
        observations, actions, rewards = cartpole_rollout(theta, draws)
        theta, w = reinforce_cartpole_update(
            theta, w, observations, actions, rewards, alpha_theta, alpha_w, gamma
        )
        totals[k] = sum(rewards)
    return totals, theta
