"""One environment with Gymnasium's `reset` and `step`."""

from collections.abc import Sequence
from typing import Any

from rlref.conformance.subjects.shared.arrays import in_the_library_of
from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import Stepped, Table
from rlref.conformance.targets.environments.gymnasium_style import (
    GymnasiumStyle,
    follows_gymnasium,
    lane_count,
    left_and_right,
)
from rlref.core.notation import Action


class GymnasiumScalar(GymnasiumStyle):
    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor)
        self.left, self.right = left_and_right(env, ())

    @staticmethod
    def recognises(env: Any) -> bool:
        return follows_gymnasium(env) and lane_count(env) is None

    def reset(self, seed: int | None) -> Table:
        return [[*self.call_reset(seed, ()).tolist(), 0, 0, 0]]

    def step(self, actions: Sequence[Action]) -> Stepped:
        calls, pushed = self.calls, self.right if actions[0] else self.left
        action = in_the_library_of(calls.latest, pushed.copy() if pushed.ndim else pushed[()])
        observation, reward, terminated, truncated, info = self.call_step(action)
        row = calls.observations(observation, ()).tolist()
        row.append(calls.number("the reward", reward))
        row.append(calls.number("terminated", terminated))
        row.append(calls.number("truncated", truncated))
        if (row[5] or row[6]) and (finals := self.final_observations(info, [0])):
            row[:4] = finals[0]
        calls.end()
        return Stepped([row], {})
