"""Gym's interface before 0.26, and the plain classes that people write after either interface.

`reset` may take no seed and give no info. `step` may have one flag for both ends.
"""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from rlref.conformance.targets.environments.adapters.gymnasium_scalar import GymnasiumScalar
from rlref.conformance.targets.environments.adapters.gymnasium_vector import GymnasiumVector
from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import OF_SEEDS
from rlref.conformance.targets.environments.gymnasium_style import (
    GymnasiumStyle,
    follows_gymnasium,
    has_an_old_reset,
    has_reset_and_step,
    lane_count,
    reset_takes_a_seed,
)
from rlref.conformance.targets.environments.traits import attribute
from rlref.conformance.targets.errors import PortBroke

TIME_OUT = "TimeLimit.truncated"


class OldStyle(GymnasiumStyle):
    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor)
        self.takes_a_seed = reset_takes_a_seed(env)
        if not self.takes_a_seed and not callable(attribute(env, "seed")):
            self.cannot_show |= OF_SEEDS

    def convention(self) -> str:
        return "Gym's before 0.26" if has_an_old_reset(self.env) else "a plain reset and step"

    def begin_reset(self, seed: int | None) -> Any:
        if seed is not None and self.takes_a_seed:
            result = self.calls.begin(f"reset(seed={seed})", lambda: self.env.reset(seed=seed))
        else:
            if seed is not None and not self.cannot_show >= OF_SEEDS:
                self.calls.begin(f"seed({seed})", lambda: self.env.seed(seed))
            result = self.calls.begin("reset()", lambda: self.env.reset())
        if result is None:
            raise PortBroke("reset() returned nothing; have it return the first observation")
        is_one_state = not isinstance(result, tuple) or all(map(np.isscalar, result))
        return result if is_one_state else result[0]  # with an info, or all that `step` returns

    def call_step(self, actions: Any) -> Any:
        result = self.calls.begin("step()", lambda: self.env.step(actions))
        if not isinstance(result, tuple | list) or len(result) not in (3, 4, 5):
            wanted = "(observation, reward, terminated, truncated, info)"
            raise PortBroke(f"step() returned {reprlib.repr(result)}; have it return {wanted}")
        if len(result) == 5:
            return result
        observation, reward, done = result[:3]
        info = result[3] if len(result) == 4 else {}
        if isinstance(info, bool | np.bool_):  # two flags, and no info
            return observation, reward, done, info, {}
        shape = (self.num_envs,) if self.is_vector else ()
        has_ended = self.calls.numbers("done", done, shape).astype(bool)
        is_late = has_ended & self.calls.numbers(TIME_OUT, time_outs(info, shape), shape)
        return observation, reward, has_ended & ~is_late.astype(bool), is_late, info


def time_outs(info: Any, shape: tuple[int, ...]) -> Any:
    """Gym's time limit marks its own ends in the info, which is one mapping, or one a lane."""
    if isinstance(info, Mapping) and TIME_OUT in info:
        return info[TIME_OUT]
    if isinstance(info, list | tuple) and (len(info),) == shape:
        return [isinstance(each, Mapping) and bool(each.get(TIME_OUT)) for each in info]
    return np.zeros(shape, bool)


class OldScalar(OldStyle, GymnasiumScalar):
    @staticmethod
    def recognises(env: Any) -> bool:
        return has_reset_and_step(env) and not follows_gymnasium(env) and lane_count(env) is None


class OldVector(OldStyle, GymnasiumVector):
    @staticmethod
    def recognises(env: Any) -> bool:
        is_a_vector = has_reset_and_step(env) and lane_count(env) is not None
        return is_a_vector and not follows_gymnasium(env)
