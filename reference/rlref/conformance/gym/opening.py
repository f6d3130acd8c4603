"""From what the user named to an environment."""

import inspect
import reprlib
from typing import Any

import gymnasium

from rlref.conformance.errors import PortBroke, UsageError
from rlref.conformance.ports.loading import blaming_the_port, load_module

USUAL_LANES = 8


def open_env(target: Any, num_envs: int | None) -> Any:
    """An id, `FILE.py:factory`, `module:factory`, a factory, or an environment as it is."""
    with blaming_the_port("the environment would not load"):
        if isinstance(target, str):
            place, _, name = target.rpartition(":")
            if target.endswith(".py") or (place.endswith(".py") and not name):
                raise UsageError(f"name the factory too, as in {target.rstrip(':')}:make_env")
            module = load_module(place) if place else None
            if module is None or not name.isidentifier():
                return checked(registered(name, num_envs))
            if not hasattr(module, name):
                raise UsageError(f"{place} has nothing named {name}")
            target = getattr(module, name)
        if callable(target) and (isinstance(target, type) or not hasattr(target, "step")):
            target = target(**lanes_argument(target, num_envs))
        return checked(target)


def registered(name: str, num_envs: int | None) -> Any:
    try:
        spec = gymnasium.spec(name) if name in gymnasium.registry else None
        if num_envs or (spec and spec.entry_point is None):
            return gymnasium.make_vec(name, num_envs or USUAL_LANES)
        return gymnasium.make(name)
    except gymnasium.error.Error as error:
        if spec or isinstance(error, gymnasium.error.DependencyNotInstalled):
            raise
        raise UsageError(f"{name!r} is not a registered environment: {error}") from None


def lanes_argument(factory: Any, num_envs: int | None) -> dict[str, int]:
    try:
        parameter = inspect.signature(factory).parameters.get("num_envs")
    except ValueError:  # compiled functions may not tell
        parameter = None
    if parameter is None and num_envs:
        raise UsageError("--num-envs needs an id, or a factory with a num_envs parameter")
    if parameter is not None and (num_envs or parameter.default in (parameter.empty, 1)):
        return {"num_envs": num_envs or USUAL_LANES}
    return {}


def checked(env: Any) -> Any:
    if not (hasattr(env, "reset") and hasattr(env, "step")):
        raise PortBroke(f"the factory gave {reprlib.repr(env)}, which has no reset() and step()")
    space = getattr(env, "single_observation_space", getattr(env, "observation_space", None))
    shape = getattr(space, "shape", (4,))
    if shape is None or tuple(shape)[-1:] != (4,):
        raise UsageError(f"this is no CartPole: its observations have shape {shape}, not (4,)")
    return env
