"""gymnax's pure functions of a key, a state and parameters: `(env, params)`, or `env` alone.

A step that ends an episode begins the next, so it is driven as a vector of one lane.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import Stepped, Table
from rlref.conformance.targets.environments.tables import Tabulated, ended_lanes
from rlref.conformance.targets.environments.traits import attribute, is_a
from rlref.core.notation import Action


def with_params(env: Any) -> tuple[Any, Any]:
    if isinstance(env, tuple) and len(env) == 2:
        return env[0], env[1]
    return env, attribute(env, "default_params")


class Gymnax(Tabulated):
    def __init__(self, env: Any, monitor: Monitor) -> None:
        functions, self.params = with_params(env)
        super().__init__(functions, monitor, 1)
        self.keys = np.random.default_rng(0)

    @staticmethod
    def recognises(env: Any) -> bool:
        functions = env[0] if isinstance(env, tuple) and len(env) == 2 else env
        return hasattr(type(functions), "step_env") or is_a(functions, "gymnax", "GymnaxWrapper")

    def convention(self) -> str:
        return "gymnax's"

    def key(self) -> Any:
        """Any two words are a key of JAX's, and these cost far less than a split."""
        return self.keys.integers(2**32, size=2, dtype=np.uint32)

    def reset(self, seed: int | None) -> Table:
        if seed is not None:
            self.keys = np.random.default_rng(seed)
        observation, self.state = self.calls.begin(
            "reset()", lambda: self.env.reset(self.key(), self.params)
        )
        return self.table_of_starts(observation)

    def step(self, actions: Sequence[Action]) -> Stepped:
        observation, self.state, reward, *flags, info = self.calls.begin(
            "step()", lambda: self.env.step(self.key(), self.state, int(actions[0]), self.params)
        )
        # Before version 1 there is one flag, and no last observation.
        terminated, truncated = (*flags, False)[:2]
        table = self.table(observation, reward, terminated, truncated)
        if not ended_lanes(table) or "final_observation" not in info:
            return Stepped(table, {})
        start = table[0, :4].tolist()
        table[:, :4] = self.calls.observations(info["final_observation"], (1,), "final_observation")
        return Stepped(table, {0: start})
