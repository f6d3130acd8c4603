"""The core's own functions, made callable from compiled code. Nothing here is a formula."""

import hashlib
import inspect
import math
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from rlref.core import (
    annealing,
    arguments,
    cartpole,
    corridor,
    cross_entropy,
    metropolis,
    policy,
    randomness,
    reinforce,
    reinforce_on_cartpole,
    reinforce_on_corridor,
    softmax,
)

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: every operation rounds as it does in Python. NumPy's error model only drops the
# checks for division by zero, which would keep loops from being vectorised.
EXACT = {"error_model": "numpy", "fastmath": False}

MODULES = (
    *(corridor, softmax, reinforce, reinforce_on_corridor, reinforce_on_cartpole),
    *(cartpole, policy, annealing, metropolis, cross_entropy),
)
for module in MODULES:
    for function in vars(module).values():
        if inspect.isfunction(function) and function.__module__ == module.__name__:
            register_jitable(forceinline=True, **EXACT)(function)


def as_it_is(name, value, a=None, b=None):  # type: ignore[no-untyped-def]
    return value


# A study checks its arguments once, before it starts, so compiled code passes over the checks.
for name in ("count", "each_one_of", "finite", "fraction", "non_negative", "one_of", "vector"):
    overload(getattr(arguments, name), strict=False)(lambda *_, **__: as_it_is)
overload(arguments.proper_fraction, strict=False)(lambda *_: as_it_is)
overload(randomness.as_draws)(lambda rng: lambda rng: rng)


# The compiler joins a sine and a cosine into one call of `sincos`. Before glibc 2.36 that can
# differ in the last bit, so there the cosine is called in a way that the compiler leaves alone.
LIBRARY, LIBRARY_VERSION = platform.libc_ver()
SINCOS_DIFFERS = LIBRARY == "glibc" and [*map(int, LIBRARY_VERSION.split(".")[:2])] < [2, 36]
cosine: Callable[[float], float] = math.cos
if SINCOS_DIFFERS:
    cosine = numba.types.ExternalFunction("cos", numba.float64(numba.float64))


def fingerprint() -> str:
    folders = Path(arguments.__file__).parent, Path(__file__).parent
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(sources) + LIBRARY_VERSION.encode()).hexdigest()[:12]


FINGERPRINT = fingerprint()


def helper(function: Function) -> Function:
    return cast(Function, register_jitable(forceinline=True, **EXACT)(function))


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk if any cache folder is writable."""
    # numba would serve stale code after an edit to another file. Its cache goes by this name.
    function.__qualname__ += f"_{FINGERPRINT}"
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, **EXACT)(function))
    except RuntimeError:  # which is how numba says that it found no such folder
        return cast(Function, numba.njit(nogil=True, **EXACT)(function))
