"""PufferLib's environments, which call their lanes agents."""

import inspect
from typing import Any

import numpy as np

from rlref.conformance.targets.environments.adapters.gymnasium_vector import GymnasiumVector
from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.gymnasium_style import (
    follows_gymnasium,
    has_reset_and_step,
    reset_parameters,
)


class PufferLib(GymnasiumVector):
    is_general = False
    lanes_attribute = "num_agents"

    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor)
        # Its vector classes take no seed for a seed of 42, so each reset needs a new one.
        seed = reset_parameters(env).get("seed")
        self.always_seeds = seed is not None and isinstance(seed.default, int)
        self.seeds = np.random.default_rng(0)

    @staticmethod
    def recognises(env: Any) -> bool:
        has_agents = inspect.getattr_static(env, "num_agents", None) is not None
        return has_agents and has_reset_and_step(env) and not follows_gymnasium(env)

    def convention(self) -> str:
        return "PufferLib's"

    def begin_reset(self, seed: int | None) -> Any:
        if seed is not None:
            self.seeds = np.random.default_rng(seed)
        elif self.always_seeds:
            seed = int(self.seeds.integers(2**30))
        return super().begin_reset(seed)

    def is_autoreset_disabled(self) -> bool:
        return False
