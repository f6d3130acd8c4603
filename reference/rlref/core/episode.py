"""Playing one episode of an environment."""

from collections.abc import Callable, Iterator
from typing import Protocol

from rlref.core.notation import Action, Vector
from rlref.core.randomness import Draws


class Env(Protocol):
    def reset(self, rng: Draws) -> Vector: ...

    def step(self, action: Action) -> tuple[Vector, float, bool, bool]: ...


Policy = Callable[[Vector], Action]


def play_episode(env: Env, policy: Policy, rng: Draws) -> Iterator[tuple[Vector, Action, float]]:
    """For each step: what was seen before it, what was done, and what it paid."""
    observation = env.reset(rng)
    done = False
    while not done:
        action = policy(observation)
        next_observation, reward, terminated, truncated = env.step(action)
        yield observation, action, reward
        observation = next_observation
        done = terminated or truncated
