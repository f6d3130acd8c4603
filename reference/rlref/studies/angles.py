"""The core's CartPole step, for lanes that have already worked out their sines and cosines.

Calls to the maths library cannot be vectorised, so the lanes make them in a loop of their own. The
step is then handed an `Angle` in place of θ, and stays as it is written.
"""

import math
import operator
from typing import Any, NamedTuple

from numba.extending import overload

from rlref.core.cartpole import State, cartpole_step
from rlref.core.notation import Action
from rlref.studies.compiling import helper


class Angle(NamedTuple):
    radians: float
    sin: float
    cos: float


def is_angle(numba_type: Any) -> bool:
    return getattr(numba_type, "instance_class", None) is Angle


@overload(math.sin, strict=False)
def known_sine(angle: Any) -> Any:
    return (lambda angle: angle.sin) if is_angle(angle) else None


@overload(math.cos, strict=False)
def known_cosine(angle: Any) -> Any:
    return (lambda angle: angle.cos) if is_angle(angle) else None


@overload(operator.add, strict=False)
def turned(angle: Any, turn: Any) -> Any:
    return (lambda angle, turn: angle.radians + turn) if is_angle(angle) else None


@helper
def step_with(state: State, action: Action, sin: float, cos: float) -> tuple[State, float, bool]:
    x, x_dot, theta, theta_dot = state
    angle = Angle(theta, sin, cos)
    return cartpole_step((x, x_dot, angle, theta_dot), action)  # type: ignore[arg-type]
