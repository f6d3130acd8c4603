"""Settings and draws for the cross-entropy method."""

import math
from collections.abc import Sequence
from typing import Any

from rlref.conformance.subjects.shared.inputs import InputSource


def any_gaussian(source: InputSource, largest: int) -> tuple[Any, ...]:
    population = source.integer(1, largest)
    extra = source.real(0.1, 2) * source.among(0, 1, 1), source.among(2, 25, source.real(0.5, 5))
    return population, source.integer(1, population), source.among(1, source.real(0.1, 4)), *extra


def normal_draws(values: Sequence[float], scale: float) -> list[float]:
    """Draws whose normal values are these times `scale`, rounded alike by any maths library."""
    pairs = ((round(-math.expm1(-((scale * z) ** 2) / 2), 10), 0.5 * (z < 0)) for z in values)
    return [draw for pair in pairs for draw in pair]
