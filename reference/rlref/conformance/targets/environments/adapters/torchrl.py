"""TorchRL's environments, single or batched, which read and write `TensorDict`s."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import Stepped, Table
from rlref.conformance.targets.environments.tables import Tabulated, ended_lanes
from rlref.conformance.targets.environments.traits import is_a
from rlref.conformance.targets.errors import UsageError
from rlref.core.notation import Action


def observation_key(env: Any) -> Any:
    keys = [key for key in env.observation_keys if env.observation_spec[key].shape[-1:] == (4,)]
    if "observation" in keys:
        return "observation"
    if len(keys) != 1:
        raise UsageError('this needs an "observation" entry with x, x_dot, theta and theta_dot')
    return keys[0]


class TorchRL(Tabulated):
    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor, int(np.prod(env.batch_size)) if env.batch_size else None)
        self.observed, self.spec = observation_key(env), env.action_spec

    @staticmethod
    def recognises(env: Any) -> bool:
        return is_a(env, "torchrl", "EnvBase")

    def convention(self) -> str:
        return "TorchRL's"

    def judged_class(self) -> str:
        # A batch that is asked for `unwrapped` recurses without end.
        return f"{type(self.env).__module__}.{type(self.env).__qualname__}"

    def encoded(self, actions: Sequence[Action]) -> Any:
        spec = self.spec
        numbers = np.eye(2)[list(actions)] if is_a(spec, "torchrl", "OneHot") else np.array(actions)
        return sys.modules["torch"].as_tensor(
            numbers.reshape(spec.shape), dtype=spec.dtype, device=spec.device
        )

    def reset(self, seed: int | None) -> Table:
        if seed is not None:
            self.calls.begin(f"set_seed({seed})", lambda: self.env.set_seed(seed))
        self.latest = self.calls.begin("reset()", self.env.reset)
        return self.table_of_starts(self.latest[self.observed])

    def step(self, actions: Sequence[Action]) -> Stepped:
        env, given = self.env, self.latest.set(self.env.action_key, self.encoded(actions))
        if self.is_vector:
            taken, self.latest = self.calls.begin(
                "step_and_maybe_reset()", lambda: env.step_and_maybe_reset(given)
            )
        else:
            taken = self.calls.begin("step()", lambda: env.step(given))
            self.latest = env.step_mdp(taken)
        after = taken["next"]
        terminated = after.get("terminated", after["done"])
        truncated = after.get("truncated", np.zeros(self.num_envs, bool))
        table = self.table(after[self.observed], after[env.reward_key], terminated, truncated)
        if not self.is_vector or not (ended := ended_lanes(table)):
            return Stepped(table, {})
        starts = self.calls.observations(self.latest[self.observed], self.shape)[ended].tolist()
        return Stepped(table, dict(zip(ended, starts, strict=True)))
