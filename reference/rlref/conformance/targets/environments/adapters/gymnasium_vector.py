"""A vector environment with Gymnasium's `reset` and `step`, in any of its three autoreset modes.

With the next-step mode there is nothing to do. The same-step mode shows in what `step` returns.
Where autoreset is disabled, the lanes that have ended are reset here, as a user would.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from rlref.conformance.subjects.shared.arrays import in_the_library_of
from rlref.conformance.targets.blame import blaming_the_port
from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import (
    Starts,
    Stepped,
    Table,
    checked_lanes,
    could_be_a_start,
)
from rlref.conformance.targets.environments.gymnasium_style import (
    GymnasiumStyle,
    follows_gymnasium,
    lane_count,
    left_and_right,
)
from rlref.conformance.targets.environments.tables import ended_lanes, table_of
from rlref.conformance.targets.environments.traits import attribute, class_name
from rlref.conformance.targets.errors import PortBroke
from rlref.core.notation import Action, Array

MOST_WRAPPERS = 100


class GymnasiumVector(GymnasiumStyle):
    lanes_attribute = "num_envs"

    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor)
        self.is_vector = True
        self.num_envs = checked_lanes(lane_count(env, self.lanes_attribute) or 0)
        self.left, self.right = left_and_right(env, (self.num_envs,))
        # Finding out may take calls, so it waits for `reset`.
        self.resets_by_hand: bool | None = None

    @staticmethod
    def recognises(env: Any) -> bool:
        return follows_gymnasium(env) and lane_count(env) is not None

    def judged_class(self) -> str:
        """The class inside all the wrappers, and that of its lanes if it holds a list of them."""
        lanes = attribute(attribute(self.env, "unwrapped", self.env), "envs")
        if isinstance(lanes, list | tuple) and lanes:
            names = ", ".join(sorted({*map(class_name, lanes)}))
            return f"{class_name(self.env)}, with lanes of {names}"
        return class_name(self.env)

    def reset(self, seed: int | None) -> Table:
        if self.resets_by_hand is None:
            self.resets_by_hand = self.is_autoreset_disabled()
        seen = self.call_reset(seed, (self.num_envs,))
        return np.column_stack([seen, np.zeros((self.num_envs, 3))])

    def reset_lanes(self, lanes: list[int]) -> Array:
        options = {"reset_mask": np.isin(np.arange(self.num_envs), lanes)}
        doing = "reset(options={'reset_mask': ...})"
        observations, _ = self.call(doing, 2, lambda: self.env.reset(options=options))
        seen: Array = self.calls.observations(observations, (self.num_envs,)).astype(float)
        self.calls.end()
        return seen

    def is_autoreset_disabled(self) -> bool:
        if (mode := own_mode(self.env)) is not None:
            return is_disabled(mode)
        return is_disabled(mode_in_metadata(self.env)) and self.takes_a_mask()

    def takes_a_mask(self) -> bool:
        """Whether one lane can be reset alone, as it must be if the metadata is to be believed."""
        before = self.call_reset(None, (self.num_envs,))[1:].astype(float)
        try:
            after = self.reset_lanes([0])[1:]
        except PortBroke as error:
            if isinstance(error.__cause__, TypeError | ValueError | NotImplementedError):
                return False  # it takes no options, or not this one
            raise
        restarted = (after != before).all(axis=1) & after.any(axis=1) & could_be_a_start(after)
        return not restarted.any()

    def step(self, actions: Sequence[Action]) -> Stepped:
        pushed = np.where(np.reshape(actions, self.left.shape), self.right, self.left)
        *shown, info = self.call_step(in_the_library_of(self.calls.latest, pushed))
        table = table_of(self.calls, self.num_envs, *shown)
        ended = ended_lanes(table)
        finals = self.final_observations(info, ended) if ended else {}
        self.calls.end()

        starts: Starts = {}
        for lane, final in finals.items():
            if final != (shown := table[lane, :4].tolist()):
                table[lane, :4], starts[lane] = final, shown
        waiting = [lane for lane in ended if lane not in starts]
        if waiting and self.resets_by_hand:
            starts |= dict(zip(waiting, self.reset_lanes(waiting)[waiting].tolist(), strict=True))
        return Stepped(table, starts)


def layers(env: Any) -> Iterator[Any]:
    """The environment, then each one that it wraps."""
    inner = env
    for _ in range(MOST_WRAPPERS):
        yield inner
        if (inner := attribute(inner, "env")) is None:
            break
    yield attribute(env, "unwrapped", env)


def mode_in_metadata(env: Any) -> Any:
    metadata = attribute(env, "metadata")
    with blaming_the_port("the environment crashed when its metadata was read"):
        return metadata.get("autoreset_mode") if isinstance(metadata, Mapping) else None


def own_mode(env: Any) -> Any:
    """The autoreset mode that this very environment was made with, if it tells.

    Its metadata may be another's: Gymnasium 1.1.0 writes the mode of every vector environment into
    one dictionary, which belongs to the lanes' class.
    """
    for layer in layers(env):
        if (mode := attribute(layer, "autoreset_mode")) is not None:
            stated = mode_in_metadata(env)
            is_overruled = stated is not None and stated != mode_in_metadata(layer)
            return stated if is_overruled else mode  # a wrapper may reset the lanes itself
    return None


def is_disabled(mode: Any) -> bool:
    return mode is AutoresetMode.DISABLED or (isinstance(mode, str) and mode == "Disabled")
