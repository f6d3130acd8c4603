"""The way to and from Gymnasium: our corridor as its environment, and its environments as ours."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rlref.core.cartpole import CartPole
from rlref.core.corridor import START
from rlref.core.episode import Env
from rlref.core.notation import Action, Vector
from rlref.core.randomness import Draws
from rlref.public.arguments import finite, refuse, vector
from rlref.public.corridor import corridor_step

Observation = NDArray[np.float32]


class CorridorEnv(gymnasium.Env[Observation, np.int64]):
    """The short corridor. Every cell shows the same observation; `info` tells the true state."""

    def __init__(self, render_mode: None = None) -> None:
        if render_mode is not None:
            refuse("render_mode", render_mode, "None, as there is nothing to draw")
        self.observation_space = spaces.Box(0.0, 1.0, shape=(1,))
        self.action_space = spaces.Discrete(2)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = START
        return np.ones(1, np.float32), {"state": self.state}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.state, reward, done = corridor_step(self.state, action)  # type: ignore[arg-type]
        return np.ones(1, np.float32), reward, done, False, {"state": self.state}


class GymnasiumEnvironment:
    """A Gymnasium environment with a vector observation and two actions."""

    def __init__(self, env: gymnasium.Env[Any, Any], env_name: str) -> None:
        seen, moves = env.observation_space, env.action_space
        if not (isinstance(seen, spaces.Box) and len(seen.shape) == 1):
            refuse("env_name", env_name, "an environment with a vector observation")
        if not (isinstance(moves, spaces.Discrete) and moves.n == 2):
            refuse("env_name", env_name, "an environment with two actions")
        self.env, self.n_observations, self.first_action = env, seen.shape[0], int(moves.start)

    def reset(self, rng: Draws) -> Vector:
        # We cannot know how it draws its start, so one draw of ours seeds the whole episode.
        observation, _ = self.env.reset(seed=int(rng.random() * 2**32))
        return self.read(observation)

    def step(self, action: Action) -> tuple[Vector, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(self.first_action + action)
        paid = finite("the environment's reward", float(reward))
        if terminated or truncated:  # no policy will act on this observation
            return observation, paid, terminated, truncated
        return self.read(observation), paid, terminated, truncated

    def read(self, observation: Observation) -> Vector:
        return vector("observation", tuple(observation.tolist()), self.n_observations)


@contextmanager
def open_environment(env_name: str) -> Iterator[tuple[Env, int]]:
    """The environment and the size of its observations.

    CartPole-v1 is our own, so that draws decide its starts. Any other comes from Gymnasium.
    """
    if env_name == "CartPole-v1":
        yield CartPole(), 4
        return
    if not isinstance(env_name, str):
        refuse("env_name", env_name, "the id of a Gymnasium environment")
    try:
        env = gymnasium.make(env_name)
    except gymnasium.error.Error as error:
        refuse("env_name", env_name, f"an id that Gymnasium can make ({error})")
    with closing(env):
        opened = GymnasiumEnvironment(env, env_name)
        yield opened, opened.n_observations
