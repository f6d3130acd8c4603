"""The core's own functions, made callable from compiled code."""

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
    cartpole,
    corridor,
    cross_entropy,
    metropolis,
    policy,
    reinforce,
    reinforce_on_cartpole,
    reinforce_on_corridor,
    softmax,
)
from rlref.core.softmax import Preferences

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
        is_its_own = inspect.isfunction(function) and function.__module__ == module.__name__
        if is_its_own and function is not softmax.softmax_prob_right:
            register_jitable(forceinline=True, **EXACT)(function)


def softmax_from_one_exponential(theta: Preferences) -> float:
    """The core's bits, as the larger preference's exponential is exactly 1.

    This is the one function of the core that compiled code replaces. With both exponentials a
    study of REINFORCE takes 60% longer.
    """
    left, right = theta
    e_smaller = math.exp(-abs(left - right))
    e_left, e_right = (1.0, e_smaller) if left > right else (e_smaller, 1.0)
    return e_right / (e_left + e_right)


@overload(softmax.softmax_prob_right, jit_options={"forceinline": True, **EXACT}, strict=False)
def compiled_softmax(theta: Any) -> Any:
    return softmax_from_one_exponential


# The compiler joins a sine and a cosine into one call of `sincos`. Before glibc 2.36 that can
# differ in the last bit, so there the cosine is called in a way that the compiler leaves alone.
LIBRARY, LIBRARY_VERSION = platform.libc_ver()
SINCOS_DIFFERS = LIBRARY == "glibc" and [*map(int, LIBRARY_VERSION.split(".")[:2])] < [2, 36]
cosine: Callable[[float], float] = math.cos
if SINCOS_DIFFERS:
    cosine = numba.types.ExternalFunction("cos", numba.float64(numba.float64))


def fingerprint() -> str:
    folders = Path(cartpole.__file__).parent, Path(__file__).parent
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
