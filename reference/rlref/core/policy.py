"""The linear policy, and its score on an environment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rlref.core.actions import LEFT, RIGHT, Action
from rlref.core.arguments import Array, Vector, count, finite, refuse, vector
from rlref.core.gymnasium_bridge import Environment, open_environment
from rlref.core.randomness import Draws, Randomness, as_draws

Scorer = Callable[[Array], float]


def dot(theta: Vector, observation: Vector) -> float:
    """θ·obs, summed from left to right: the order of `np.dot` depends on the machine."""
    total = 0.0
    for i in range(len(observation)):
        total += theta[i] * observation[i]
    return total


def linear_policy(theta: Vector, observation: Vector) -> Action:
    """Right only when θ·obs is above zero, so θ = 0 always pushes left (POL-1)."""
    weights = vector("theta", theta)
    return RIGHT if dot(weights, vector("observation", observation, len(weights))) > 0 else LEFT


def mean_reward(env: Environment, theta: Vector, n_episodes: int, draws: Draws) -> float:
    theta = vector("theta", theta, env.n_observations)
    total_reward = 0.0
    for _ in range(n_episodes):
        observation = env.reset(draws)
        episode_reward = 0.0
        done = False
        while not done:
            action = linear_policy(theta, observation)
            observation, reward, terminated, truncated = env.step(action)
            episode_reward += reward
            done = terminated or truncated
        total_reward += episode_reward
    return finite("the environment's reward", total_reward) / n_episodes


def evaluate_policy(
    env_name: str, theta: Vector, n_episodes: int = 10, rng: Randomness = None
) -> float:
    """The linear policy's mean total reward over `n_episodes` episodes (POL-2)."""
    with open_environment(env_name) as env:
        return mean_reward(env, theta, count("n_episodes", n_episodes, 1), as_draws(rng))


@contextmanager
def policy_scorer(env_name: str, n_params: int, n_episodes: int, draws: Draws) -> Iterator[Scorer]:
    """`evaluate_policy` as a function of θ alone, which is what a search takes."""
    count("n_eval_episodes", n_episodes, 1)
    with open_environment(env_name) as env:
        if count("n_params", n_params) != env.n_observations:
            refuse("n_params", n_params, f"the size of an observation, {env.n_observations}")
        yield lambda theta: mean_reward(env, theta, n_episodes, draws)
