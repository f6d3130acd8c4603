"""dm_env's `TimeStep`s, one at a time or in EnvPool's batches. A time-out keeps its discount."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np

from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import OF_SEEDS, Stepped, Table
from rlref.conformance.targets.environments.tables import Tabulated
from rlref.conformance.targets.environments.traits import is_a
from rlref.core.notation import Action

LAST = 2  # dm_env.StepType.LAST


def observation_in(time_step: Any) -> Any:
    """EnvPool puts the lanes' ids beside it."""
    return getattr(time_step.observation, "obs", time_step.observation)


class DmEnv(Tabulated):
    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor, len(env) if isinstance(env, Sized) else None)
        self.cannot_show |= OF_SEEDS

    @staticmethod
    def recognises(env: Any) -> bool:
        return is_a(env, "dm_env", "Environment")

    def convention(self) -> str:
        return "dm_env's"

    def reset(self, seed: int | None) -> Table:
        return self.table_of_starts(
            self.calls.begin("reset()", lambda: observation_in(self.env.reset()))
        )

    def step(self, actions: Sequence[Action]) -> Stepped:
        def step() -> tuple[Any, ...]:
            time_step = self.env.step(np.array(actions) if self.is_vector else actions[0])
            is_last = np.equal(time_step.step_type, LAST)
            is_final = np.equal(time_step.discount, 0)
            flags = is_last & is_final, is_last & ~is_final
            return observation_in(time_step), time_step.reward, *flags

        return Stepped(self.table(*self.calls.begin("step()", step)), {})
