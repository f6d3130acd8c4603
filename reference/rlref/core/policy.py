"""The linear policy, and its score on an environment."""

from collections.abc import Callable
from functools import partial

from rlref.core.episode import Env, play_episode
from rlref.core.notation import LEFT, RIGHT, Action, Array, Vector
from rlref.core.randomness import Draws

Scorer = Callable[[Array], float]


def dot(theta: Vector, observation: Vector) -> float:
    """θ·obs, summed from left to right: the order of `np.dot` depends on the machine."""
    total = 0.0
    for i in range(len(observation)):
        total += theta[i] * observation[i]
    return total


def linear_policy(theta: Vector, observation: Vector) -> Action:
    """Right only when θ·obs is above zero, so θ = 0 always pushes left (POL-1)."""
    return RIGHT if dot(theta, observation) > 0 else LEFT


def evaluate_policy(env: Env, theta: Vector, rng: Draws, n_episodes: int = 10) -> float:
    """The linear policy's mean total reward over `n_episodes` episodes (POL-2)."""
    policy = partial(linear_policy, theta)
    total_reward = 0.0
    for _ in range(n_episodes):
        episode_reward = 0.0
        for _, _, reward in play_episode(env, policy, rng):
            episode_reward += reward
        total_reward += episode_reward
    return total_reward / n_episodes


def policy_scorer(env: Env, rng: Draws, n_episodes: int) -> Scorer:
    """`evaluate_policy` as a function of θ alone, which is what a search takes."""
    return lambda theta: evaluate_policy(env, theta.tolist(), rng, n_episodes)
