"""What Gymnasium's scalar and vector interfaces share."""

import inspect
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np

from rlref.conformance.targets.blame import blaming_the_port
from rlref.conformance.targets.environments.calls import Monitor, without_ones
from rlref.conformance.targets.environments.environment import Environment
from rlref.conformance.targets.environments.traits import attribute, is_a
from rlref.conformance.targets.errors import PortBroke, UsageError

FINAL_KEYS = ("final_obs", "final_observation", "terminal_observation")


class GymnasiumStyle(Environment):
    is_general = True

    def __init__(self, env: Any, monitor: Monitor) -> None:
        super().__init__(env, monitor)
        space = attribute(env, "single_observation_space", attribute(env, "observation_space"))
        if isinstance(space, Mapping) and len(space) == 1:
            (space,) = space.values()
        is_a_space = attribute(space, "sample") is not None
        shape = attribute(space, "shape", (4,)) if is_a_space else (4,)
        if shape is None or without_ones(tuple(shape))[-1:] != [4]:
            raise UsageError(f"this is no CartPole: its observations have shape {shape}, not (4,)")

    def convention(self) -> str:
        return "Gymnasium's"

    def call(self, doing: str, size: int, call: Callable[[], Any]) -> Any:
        result = self.calls.begin(doing, call)
        if not isinstance(result, (tuple, list)) or len(result) != size:
            wanted = f"the {size} values of Gymnasium's interface"
            raise PortBroke(f"{doing} returned {reprlib.repr(result)}, not {wanted}")
        return result

    def begin_reset(self, seed: int | None) -> Any:
        """Its observations."""
        if seed is None:
            return self.call("reset()", 2, lambda: self.env.reset())[0]
        return self.call(f"reset(seed={seed})", 2, lambda: self.env.reset(seed=seed))[0]

    def call_reset(self, seed: int | None, shape: tuple[int, ...]) -> Any:
        seen = self.calls.observations(self.begin_reset(seed), shape)
        self.calls.end()
        return seen

    def call_step(self, actions: Any) -> Any:
        return self.call("step()", 5, lambda: self.env.step(actions))

    def final_observations(self, info: Any, ended: list[int]) -> dict[int, list[float]]:
        """From one mapping for all the lanes, or from a list with a mapping for each."""
        with blaming_the_port(f"{self.calls.doing} gave an info with no final_obs for each lane"):
            if isinstance(info, list | tuple):
                found = {lane: final_entry(info[lane]) for lane in ended if lane < len(info)}
            elif (entry := final_entry(info)) is not None:
                found = {lane: entry[lane] if self.is_vector else entry for lane in ended}
            else:
                found = {}
        values = {lane: value for lane, value in found.items() if value is not None}
        if not values:
            return {}
        numbers = np.array(
            [self.calls.numbers("final_obs", each, (4,)) for each in values.values()]
        )
        self.calls.monitor.keep("final_obs", self.calls.doing, list(values.values()), numbers)
        return dict(zip(values, numbers.tolist(), strict=True))


def final_entry(info: Any) -> Any:
    if isinstance(info, Mapping):
        for key in FINAL_KEYS:
            if key in info and info[key] is not None:
                return info[key]
    return None


def has_reset_and_step(env: Any) -> bool:
    return attribute(env, "reset") is not None and attribute(env, "step") is not None


def reset_parameters(env: Any) -> Mapping[str, inspect.Parameter]:
    """A wrapper passes everything on, so it is for the class inside to say."""
    for layer in env, attribute(env, "unwrapped", env):
        try:
            parameters = inspect.signature(layer.reset).parameters
        except (AttributeError, TypeError, ValueError):  # compiled functions may not tell
            break
        passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        if "seed" in parameters or not passes_on:
            return parameters
    return inspect.signature(gymnasium.Env.reset).parameters


def reset_takes_a_seed(env: Any) -> bool:
    return "seed" in reset_parameters(env)


def has_an_old_reset(env: Any) -> bool:
    return not reset_takes_a_seed(env) or "return_info" in reset_parameters(env)


def follows_gymnasium(env: Any) -> bool:
    """Gym 0.26 has the same interface."""
    is_theirs = isinstance(env, gymnasium.Env | gymnasium.vector.VectorEnv) or is_a(
        env, "gym", "Env"
    )
    return is_theirs and not has_an_old_reset(env)


def lane_count(env: Any, name: str = "num_envs") -> int | None:
    """How many lanes a vector environment has; None for a scalar one."""
    num_envs = attribute(env, name)
    with blaming_the_port(f"the environment's {name} is not a number"):
        return None if num_envs is None else int(num_envs)


def left_and_right(env: Any, usual_shape: tuple[int, ...]) -> tuple[Any, Any]:
    """What to pass to step() to push every lane left, and right, in the action space's terms."""
    space = attribute(env, "action_space")
    if attribute(space, "dtype") is None:
        space = attribute(env, "single_action_space", space)
    try:
        dtype = np.dtype(attribute(space, "dtype") or np.int64)
    except TypeError:  # another array library's
        dtype = np.dtype(np.int64)
    shape = attribute(space, "shape")
    if not (isinstance(shape, tuple) and shape and np.prod(shape) == np.prod(usual_shape)):
        shape = usual_shape
    start = attribute(space, "start", 0)
    with blaming_the_port("the action space's start does not fit the actions"):
        left = np.broadcast_to(np.asarray(start, np.int64), shape)
    return np.array(left, dtype), np.array(left + 1, dtype)
