"""Tianshou's vector environments, whose lanes are reset by the caller, by id."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import Stepped, Table
from rlref.conformance.targets.environments.tables import Tabulated, ended_lanes
from rlref.conformance.targets.environments.traits import attribute, is_a
from rlref.conformance.targets.errors import UsageError
from rlref.core.notation import Action


class Tianshou(Tabulated):
    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor, len(env))
        if attribute(env, "is_async"):
            raise UsageError("its lanes must step together: leave out wait_num and timeout")

    @staticmethod
    def recognises(env: Any) -> bool:
        return is_a(env, "tianshou", "BaseVectorEnv")

    def convention(self) -> str:
        return "Tianshou's"

    def reset(self, seed: int | None) -> Table:
        if seed is not None:  # `reset` would give the one seed to every lane
            self.calls.begin(f"seed({seed})", lambda: self.env.seed(seed))
        observations, _ = self.calls.begin("reset()", self.env.reset)
        return self.table_of_starts(observations)

    def step(self, actions: Sequence[Action]) -> Stepped:
        *shown, _ = self.calls.begin("step()", lambda: self.env.step(np.array(actions)))
        table = self.table(*shown)
        if not (ended := ended_lanes(table)):
            return Stepped(table, {})
        observations, _ = self.calls.begin("reset(env_id)", lambda: self.env.reset(ended))
        starts = self.calls.observations(observations, (len(ended),)).tolist()
        self.calls.end()
        return Stepped(table, dict(zip(ended, starts, strict=True)))
