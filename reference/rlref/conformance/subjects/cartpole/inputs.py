"""States and policies that tell a right CartPole from a wrong one."""

import itertools
import math
from collections.abc import Sequence

from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64, Precision
from rlref.core.cartpole import TAU, THETA_LIMIT, X_LIMIT
from rlref.core.policy import dot

REST = (0, 0, 0, 0)
COMPONENTS = ("x", "x_dot", "theta", "theta_dot")
LIMITS = ((0, X_LIMIT), (2, THETA_LIMIT))
# Policies that hold the pole while they run off the track, in under 200 steps.
RUNAWAYS = (0, -0.25, 2, 2), (-1, 0, 12, 2), (0, -1, 12, 1)


def placed(index: int, position: float, velocity: float = 0.0) -> tuple[float, ...]:
    return (position, velocity, 0, 0) if index == 0 else (0, 0, position, velocity)


def edge_states(precision: Precision) -> list[tuple[float, ...]]:
    """Each limit from both sides: at rest, ever nearer and then exactly; and while crossing it."""
    states = []
    for (index, limit), side in itertools.product(LIMITS, (1, -1)):
        gaps = [0.3, 0.03, 1e-3, 1e-4, 1e-5, 1.4e-6, 2.5 * FLOAT32.eps]
        places = [limit * (1 + way * gap) for gap in gaps for way in (1, -1)]
        if precision is FLOAT64:
            places += [limit * (1 + gap) for gap in (1e-8, -1e-8, 1e-11, -1e-11)]
            beyond = math.nextafter(limit, math.inf)
            places += [limit, beyond, math.nextafter(beyond, math.inf)]
        states += [placed(index, side * place) for place in places]
        states += [
            placed(index, side * round(limit - way * 0.01, 2), side * way) for way in (1, -1)
        ]
    return [*states, (2.39, 1, 0.2, 1), (-2.39, -1, 0.2, 1)]


def any_state(source: InputSource) -> tuple[float, ...]:
    region = source.among("upright", "upright", "edge", "fast", "anywhere", "tiny")
    bounds = {
        "fast": (2.4, 30, 0.21, 30),
        "anywhere": (50, 200, 7, 60),
        "tiny": (1e-3, 1e-3, 1e-3, 1e-3),
    }.get(region, (2.4, 4, 0.21, 4))
    state = [source.signed(bound) for bound in bounds]
    if region == "edge":
        index, limit = source.among(*LIMITS)
        landing = source.among(1, -1) * limit * (1 + source.among(1, -1) * source.power(-12, -1))
        state[index] = landing - TAU * state[index + 1]
    return tuple(state)


def nearly_orthogonal(theta: Sequence[float], seen: Sequence[float], gap: float) -> list[float]:
    """θ with its last weight set so that θ·obs is about `gap` of the size of its terms."""
    return [*theta[:-1], -dot(theta[:-1], seen[:-1]) / (seen[-1] or 1) * (1 + gap)]
