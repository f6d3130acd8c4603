"""The stages of the extra noise that keeps the Gaussian wide: clock → amount → how it is added."""

import math
from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.cross_entropy import extra_variance
from rlref.core.notation import Array


@Stage
def clock(t: int, population: int) -> Sequence[int]:
    """The time by which the extra variance has faded: for all candidates, or for each."""
    return [t]


@clock.bug("CEM-5", "the extra variance fades with each candidate; it fades with each iteration")
def extra_fades_by_sample(t: int, population: int) -> Sequence[int]:
    return range(t * population, (t + 1) * population)


@clock.choice("CEM-5", "the extra noise's iterations are counted from 1, not 0")
def extra_counts_from_one(t: int, population: int) -> Sequence[int]:
    return [t + 1]


extra = Stage(extra_variance)


@extra.choice(
    "CEM-5",
    "there is no extra noise",
    cost="Nothing then stops the Gaussian from collapsing early.",
)
def no_extra_noise(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return 0.0


@extra.choice("CEM-5", "the extra noise is constant, and does not fade")
def extra_constant(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return extra_deviation**2


@extra.choice("CEM-5", "the extra deviation fades in a straight line, not its variance")
def extra_deviation_fades_linearly(
    t: int, extra_deviation: float, extra_iterations: float
) -> float:
    return (extra_deviation * max(1 - t / extra_iterations, 0)) ** 2


@extra.choice("CEM-5", "the extra deviation fades as exp(-t / extra_iterations)")
def extra_deviation_fades_exponentially(
    t: int, extra_deviation: float, extra_iterations: float
) -> float:
    return (extra_deviation * math.exp(-t / extra_iterations)) ** 2


@extra.choice("CEM-5", "the extra variance fades as exp(-t / extra_iterations)")
def extra_variance_fades_exponentially(
    t: int, extra_deviation: float, extra_iterations: float
) -> float:
    return extra_deviation**2 * math.exp(-t / extra_iterations)


@extra.bug(
    "CEM-5", "the extra variance stays whole until extra_iterations, as with integer division"
)
def extra_never_fades(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return extra_deviation**2 if t < extra_iterations else 0.0


@extra.bug("CEM-5", "the extra variance goes below 0 after extra_iterations; floor it at 0")
def extra_goes_negative(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return extra_deviation**2 * (1 - t / extra_iterations)


@extra.bug("CEM-5", "extra_deviation is used as a variance; square it")
def extra_deviation_not_squared(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return extra_deviation * max(1 - t / extra_iterations, 0)


@Stage
def spread(deviation: Array, extra: Array) -> Array:
    """The deviation that candidates are sampled with."""
    return np.sqrt(deviation * deviation + extra)


@spread.bug("CEM-2", "the deviation is used as a variance; square it under the root")
def deviation_used_as_variance(deviation: Array, extra: Array) -> Array:
    return np.sqrt(deviation + extra)


@spread.bug("CEM-2", "candidates are scaled by the variance; take its root")
def sampled_with_the_variance(deviation: Array, extra: Array) -> Array:
    return deviation * deviation + extra


@spread.choice(
    "CEM-5", "the extra noise is added to the deviation, not its variance to the variance"
)
def extra_added_to_the_deviation(deviation: Array, extra: Array) -> Array:
    return deviation + np.sqrt(extra)


@Stage
def widened(fitted: Array, extra: Array) -> Array:
    """The deviation that is kept after a refit."""
    return fitted


def without_extra(deviation: Array, extra: Array) -> Array:
    return deviation + 0 * extra


@widened.choice(
    "CEM-5",
    "extra noise is added to the deviation after each refit, and not when sampling",
    along_with={spread: without_extra},
)
def extra_kept_in_the_deviation(fitted: Array, extra: Array) -> Array:
    return fitted + np.sqrt(extra)


@widened.choice(
    "CEM-5",
    "extra noise is added to the variance after each refit, and not when sampling",
    along_with={spread: without_extra},
)
def extra_kept_in_the_variance(fitted: Array, extra: Array) -> Array:
    return spread.default(fitted, extra)
