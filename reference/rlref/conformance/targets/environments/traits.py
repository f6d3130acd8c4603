"""What an environment says about itself. Any of it may be missing, or in another library's form."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from rlref.conformance.targets.loading import blaming_the_port

MOST_WRAPPERS = 100


def attribute(thing: Any, name: str, default: Any = None) -> Any:
    with blaming_the_port(f"the environment crashed when asked for its {name}"):
        return getattr(thing, name, default)


def lane_count(env: Any) -> int | None:
    """How many lanes a vector environment has; None for a scalar one."""
    num_envs = attribute(env, "num_envs")
    with blaming_the_port("the environment's num_envs is not a number"):
        return None if num_envs is None else int(num_envs)


def class_name(env: Any) -> str:
    kind = type(attribute(env, "unwrapped", env))
    return f"{kind.__module__}.{kind.__qualname__}"


def subject(env: Any) -> str:
    """The class inside all the wrappers, and that of its lanes if it holds a list of them."""
    lanes = attribute(attribute(env, "unwrapped", env), "envs")
    if isinstance(lanes, list | tuple) and lanes:
        return f"{class_name(env)}, with lanes of {', '.join(sorted({*map(class_name, lanes)}))}"
    return class_name(env)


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
