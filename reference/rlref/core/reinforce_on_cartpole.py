"""REINFORCE on CartPole: the corridor's rule, with preferences linear in the observation.

θ has a row of four weights for each action, and an action's preference is its row · obs.
"""

from collections.abc import Sequence

import numpy as np

from rlref.core.cartpole import CartPole
from rlref.core.episode import Policy, play_episode
from rlref.core.notation import LEFT, RIGHT, Action, Array, Vector
from rlref.core.policy import dot
from rlref.core.randomness import Draws
from rlref.core.reinforce import discounted_returns, preference_change
from rlref.core.softmax import Preferences, sample_action, softmax_prob_right

Row = tuple[float, float, float, float]
Rows = tuple[Row, Row]  # left, right


def preferences(theta: Rows, observation: Vector) -> Preferences:
    return dot(theta[LEFT], observation), dot(theta[RIGHT], observation)


def moved(row: Row, change: float, observation: Vector) -> Row:
    """row + change·observation, as a preference's gradient in its own row is the observation."""
    return (
        row[0] + change * observation[0],
        row[1] + change * observation[1],
        row[2] + change * observation[2],
        row[3] + change * observation[3],
    )


def softmax_policy(theta: Rows, rng: Draws) -> Policy:
    def act(observation: Vector) -> Action:
        p = softmax_prob_right(preferences(theta, observation))
        return sample_action(p, rng)

    return act


def reinforce_cartpole_update(
    theta: Rows,
    w: float,
    observations: Sequence[Vector],
    actions: Sequence[Action],
    rewards: Vector,
    alpha_theta: float,
    alpha_w: float,
    gamma: float,
) -> tuple[Rows, float]:
    """θ and w after learning from one episode, online, from its first step to its last (PG-1)."""
    returns = discounted_returns(rewards, gamma)
    discount = 1.0  # γᵗ, which scales θ's step and not the baseline's (PG-2)
    for t, action in enumerate(actions):
        observation = observations[t]
        advantage = returns[t] - w
        current = preferences(theta, observation)
        change = preference_change(current, action, advantage, alpha_theta * discount)
        left = moved(theta[LEFT], change[LEFT], observation)
        right = moved(theta[RIGHT], change[RIGHT], observation)
        theta = left, right
        w += alpha_w * advantage
        discount *= gamma
    return theta, w


def reinforce_cartpole(
    rng: Draws,
    n_episodes: int = 5000,
    alpha_theta: float = 2**-10,
    alpha_w: float = 2**-10,
    gamma: float = 0.99,
) -> tuple[Array, Rows]:
    """Each episode's total reward, and the final θ, from θ = 0 and w = 0 (PG-3)."""
    env = CartPole()
    theta = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0)
    w = 0.0
    totals = np.zeros(n_episodes)
    for k in range(n_episodes):
        steps = play_episode(env, softmax_policy(theta, rng), rng)
        observations, actions, rewards = zip(*steps, strict=True)
        theta, w = reinforce_cartpole_update(
            theta, w, observations, actions, rewards, alpha_theta, alpha_w, gamma
        )
        totals[k] = sum(rewards)
    return totals, theta
