"""For adapters whose library gives each thing as one array over the lanes."""

from typing import Any

import numpy as np

from rlref.conformance.targets.environments.calls import Calls, Monitor
from rlref.conformance.targets.environments.environment import Environment, Table, checked_lanes
from rlref.core.notation import Array


def table_of(
    calls: Calls, n_lanes: int, observations: Any, reward: Any, terminated: Any, truncated: Any
) -> Array:
    table, shape = np.empty((n_lanes, 7)), (n_lanes,)
    table[:, :4] = calls.observations(observations, shape)
    table[:, 4] = calls.numbers("the reward", reward, shape)
    table[:, 5] = calls.numbers("terminated", terminated, shape)
    table[:, 6] = calls.numbers("truncated", truncated, shape)
    return table


def ended_lanes(table: Array) -> list[int]:
    return [int(lane) for lane in np.flatnonzero(np.logical_or(table[:, 5], table[:, 6]))]


class Tabulated(Environment):
    """Each of its tables ends the call that gave it."""

    def __init__(self, env: Any, monitor: Monitor, num_envs: int | None) -> None:
        """A scalar environment has no `num_envs`."""
        super().__init__(env, monitor)
        if num_envs is not None:
            self.is_vector, self.num_envs = True, checked_lanes(num_envs)
        self.shape = (self.num_envs,)

    def table(self, observations: Any, reward: Any, terminated: Any, truncated: Any) -> Table:
        table = table_of(self.calls, self.num_envs, observations, reward, terminated, truncated)
        self.calls.end()
        return table if self.is_vector else table.tolist()

    def table_of_starts(self, observations: Any) -> Table:
        return self.table(observations, *np.zeros((3, self.num_envs)))
