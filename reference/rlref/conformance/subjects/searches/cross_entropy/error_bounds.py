"""How far rounding can take a correct cross-entropy method from the model's."""

import itertools
from collections.abc import Iterable

import numpy as np

from rlref.conformance.subjects.searches.cross_entropy.model import CrossEntropy
from rlref.conformance.subjects.shared.error_bounds import LOOSEST, TooClose
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core.cross_entropy import Generation
from rlref.core.notation import Array


def root_errors(square_errors: Array, roots: Array) -> Array:
    """How far each root can move when its square moves by that much."""
    lowest = np.sqrt(np.maximum(roots**2 - square_errors, 0))
    return np.divide(square_errors, roots + lowest, np.sqrt(square_errors), where=lowest > 0)


def error_bounds(
    search: CrossEntropy, generations: Iterable[Generation], precision: Precision
) -> tuple[float, float]:
    """How far a correct port's candidates and mean, and its deviation, can be from the model's."""
    given, n_params = search.given, search.n_params
    eps, error, deviation_error = 2 * precision.eps, 0.0, 0.0  # doubled, to be safe
    mean_error, variance_error = np.zeros(n_params), np.zeros(n_params)
    for t, (before, after) in enumerate(itertools.pairwise(generations)):
        spread = search.spread(t, before.deviation).max(axis=0)
        is_fading = t <= given.extra_iterations + 1
        extra_error = 8 * eps * given.extra_deviation**2 if is_fading else 0.0
        spread_error = root_errors(variance_error + extra_error, spread)
        # An error in the spread moves each of these in proportion to its size in normal values.
        offsets = np.abs(after.candidates - before.mean).max(axis=0), after.mean - before.mean
        largest, mean_normal, deviation_normal = (
            np.divide(np.abs(each), spread, np.full(n_params, 4.0), where=spread > 0)
            for each in (*offsets, after.deviation)
        )
        size = np.abs(after.candidates).max(axis=0)
        rounding = 128 * eps * spread + (given.n_elite + 2) * eps * size
        error = max(error, float((mean_error + largest * spread_error + rounding).max()))
        mean_error += mean_normal * spread_error + rounding
        moved = deviation_normal * spread_error + rounding
        variance_error = moved * (2 * after.deviation + moved) + (given.n_elite + 4) * eps * size**2
        deviation_error = float(root_errors(variance_error, after.deviation).max())
    if search.model.deviations:  # the bounds are derived for the reference's refit
        error, deviation_error = 8 * error, 8 * (deviation_error + error)
    if not error <= LOOSEST:
        raise TooClose
    return error, float(deviation_error + eps * given.deviation)


def cem_clauses(given: Record) -> tuple[str, str, str]:
    """The clauses of the candidates, the mean and the deviation."""
    if given.extra_deviation:
        return "CEM-5", "CEM-5", "CEM-5"
    if given.n_iter == 1:
        return "CEM-2", "CEM-3", "CEM-4"
    return "CEM-4", "CEM-4", "CEM-4"
