"""Scalar and vector environments behind one face, with everything that they show written down."""

import reprlib
import time
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from rlref.conformance.errors import PortBroke, UsageError

MOST_LANES, WATCHED_LANES = 4096, 32
STEP, RESET, AUTORESET = range(3)

# One thing that one lane showed. `before` and `elapsed` describe the lane as it was until then.
ROW = np.dtype(
    [
        *[(name, float) for name in ("tick", "lane", "kind", "action", "elapsed", "ended")],
        *[(name, float, 4) for name in ("before", "after")],
        *[(name, float) for name in ("reward", "terminated", "truncated")],
    ]
)


class Lane:
    def __init__(self, index: int) -> None:
        self.index = index
        self.seen: Sequence[float] = (0.0,) * 4
        self.elapsed, self.ended = 0, False


class Recorder:
    def __init__(self, env: Any, heartbeat: Callable[[int], None]) -> None:
        self.env, self.heartbeat, self.last_beat = env, heartbeat, 0.0
        self.is_vector = hasattr(env, "num_envs")
        self.num_envs = int(env.num_envs) if self.is_vector else 1
        if not 1 <= self.num_envs <= MOST_LANES:
            raise UsageError(f"num_envs must be from 1 to {MOST_LANES}, not {self.num_envs}")
        self.shape = (self.num_envs,) * self.is_vector
        watched = np.linspace(0, self.num_envs - 1, min(self.num_envs, WATCHED_LANES))
        self.lanes = [Lane(round(index)) for index in watched.tolist()]
        mode = getattr(env, "metadata", {}).get("autoreset_mode")
        self.resets_by_hand = self.is_vector and mode in (AutoresetMode.DISABLED, "Disabled")
        self.numbers, self.tick, self.doing = array("d"), 0, ""

    def rows(self) -> Any:
        return np.frombuffer(self.numbers, ROW).copy()

    def write(self, i: int, kind: int, action: int, seen: Sequence[float], *outcome: float) -> None:
        lane = self.lanes[i]
        context = self.tick, i, kind, action, lane.elapsed, lane.ended
        self.numbers.fromlist([*context, *lane.seen, *seen, *outcome])
        lane.seen, lane.elapsed = seen, lane.elapsed + 1 if kind == STEP else 0
        lane.ended = kind == STEP and bool(outcome[1] or outcome[2])

    def call(self, doing: str, size: int, method: Any, *arguments: Any, **options: Any) -> Any:
        self.doing, self.tick = doing, self.tick + 1
        if (now := time.monotonic()) > self.last_beat + 0.05:
            self.last_beat = now
            self.heartbeat(self.tick)
        result = method(*arguments, **options)
        if not isinstance(result, tuple | list) or len(result) != size:
            wanted = f"the {size} values of Gymnasium's interface (the old Gym's had {size - 1})"
            raise PortBroke(f"{doing} returned {reprlib.repr(result)}, not {wanted}", doing)
        return result

    def read(self, what: str, value: Any, shape: tuple[int, ...]) -> Any:
        numbers = np.asarray(value)
        if numbers.shape != shape or numbers.dtype.kind not in "biuf":
            wanted = f"numbers of shape {shape}" if shape else "a number"
            shown = reprlib.repr(value) if numbers.shape == shape else f"shape {numbers.shape}"
            raise PortBroke(f"{self.doing} gave {what} as {shown}, not {wanted}", self.doing)
        return numbers.tolist()

    def read_lanes(self, what: str, value: Any, *shape: int) -> Any:
        if self.is_vector:
            return self.read(what, value, self.shape + shape)
        return [
            value if type(value) in (float, bool) and not shape else self.read(what, value, shape)
        ]

    def reset(self, seed: int | None = None) -> None:
        options = {} if seed is None else {"seed": seed}
        observations, _ = self.call("reset()", 2, self.env.reset, **options)
        seen = self.read_lanes("the observation", observations, 4)
        for i, lane in enumerate(self.lanes):
            self.write(i, RESET, 0, seen[lane.index], 0, 0, 0)

    def step(self, actions: Sequence[int]) -> None:
        """Step every lane. A lane that has ended ignores its action and starts again."""
        if not self.is_vector and self.lanes[0].ended:
            return self.reset()
        pushed: Any = actions[0]
        if self.is_vector:
            pushed = np.resize(actions, self.num_envs)
            pushed[[lane.index for lane in self.lanes]] = actions
        observations, *rest, info = self.call("step()", 5, self.env.step, pushed)
        seen = self.read_lanes("the observation", observations, 4)
        rewards, terminated, truncated = map(self.read_lanes, OUTCOME, rest)
        # Which autoreset mode is in use shows in what comes back; metadata is often wrong.
        finals = (
            info.get("final_obs", info.get("final_observation")) if type(info) is dict else None
        )
        for i in sorted(range(len(actions)), key=lambda i: not self.lanes[i].ended):
            k = self.lanes[i].index
            outcome = rewards[k], terminated[k], truncated[k]
            if self.lanes[i].ended:
                self.write(i, AUTORESET, 0, seen[k], *outcome)
            elif finals is not None and (terminated[k] or truncated[k]):
                final = self.read("final_obs", finals[k] if self.is_vector else finals, (4,))
                self.write(i, STEP, actions[i], final, *outcome)
                if self.is_vector:
                    self.write(i, AUTORESET, 0, seen[k], 0, 0, 0)
            else:
                self.write(i, STEP, actions[i], seen[k], *outcome)
        if self.resets_by_hand and (mask := np.logical_or(terminated, truncated)).any():
            self.reset_ended(mask)
        return None

    def reset_ended(self, mask: Any) -> None:
        doing = "reset(options={'reset_mask': ...})"
        observations, _ = self.call(doing, 2, self.env.reset, options={"reset_mask": mask})
        seen = self.read_lanes("the observation", observations, 4)
        for i, lane in enumerate(self.lanes):
            if lane.ended:
                self.write(i, AUTORESET, 0, seen[lane.index], 0, 0, 0)


OUTCOME = ("the reward", "terminated", "truncated")
