"""CartPole and the linear policy."""

from rlref.core import cartpole, policy
from rlref.core.cartpole import State
from rlref.core.notation import ACTIONS, Action, Vector
from rlref.public.arguments import count, four, one_of, vector
from rlref.public.environments import open_environment
from rlref.public.randomness import Randomness, as_draws


def cartpole_step(state: Vector, action: Action) -> tuple[State, float, bool]:
    """The next state, the reward, and whether that state has failed."""
    return cartpole.cartpole_step(four("state", state), one_of("action", action, ACTIONS))


def cartpole_timed_step(
    state: Vector, action: Action, elapsed: int
) -> tuple[State, float, bool, bool]:
    """A step after `elapsed` earlier ones: the next state, the reward, terminated and truncated."""
    return cartpole.cartpole_timed_step(
        four("state", state), one_of("action", action, ACTIONS), count("elapsed", elapsed)
    )


def cartpole_reset(rng: Randomness = None) -> State:
    """A start state, from four draws."""
    return cartpole.cartpole_reset(as_draws(rng))


def cartpole_observe(state: Vector) -> State:
    """What a policy sees: the state, rounded to float32."""
    return cartpole.cartpole_observe(four("state", state))


def linear_policy(theta: Vector, observation: Vector) -> Action:
    """Right when θ·obs is above zero, and otherwise left."""
    weights = vector("theta", theta)
    return policy.linear_policy(weights, vector("observation", observation, len(weights)))


def evaluate_policy(
    env_name: str, theta: Vector, n_episodes: int = 10, rng: Randomness = None
) -> float:
    """The linear policy's mean total reward over `n_episodes` episodes."""
    with open_environment(env_name) as (env, n_observations):
        weights = vector("theta", theta, n_observations)
        return policy.evaluate_policy(
            env, weights, as_draws(rng), count("n_episodes", n_episodes, 1)
        )
