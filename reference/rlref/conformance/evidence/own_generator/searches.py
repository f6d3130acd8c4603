"""What follows from the candidates that a search reports, and the scores that they were given."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.evidence.own_generator.claims import Breach, near
from rlref.conformance.subjects.searches.annealing.operations import (
    alpha_tolerance,
    annealing_clauses,
    metropolis_clauses,
    theta_tolerance,
)
from rlref.conformance.subjects.searches.cross_entropy.operations import cem_clauses, root_error
from rlref.conformance.subjects.shared.operation import Record
from rlref.conformance.subjects.shared.precision import FLOAT32, Precision
from rlref.core.annealing import Iteration, begin, consider
from rlref.core.arguments import Array
from rlref.core.cross_entropy import extra_variance, refit, select_elites

LARGEST_NORMAL = 10  # the chance of a larger one is 2e-23


def as_rows(answer: Record, n_params: int, n_rows: int) -> Any:
    """The candidates, if there are as many as there should be and all are finite."""
    candidates = np.array(answer.candidates)
    if candidates.size == n_params * n_rows and np.isfinite(candidates).all():
        return candidates.reshape(n_rows, n_params)
    return None


def miscounted(clause: str, answer: Record, n_params: int, n_rows: int) -> Iterator[Breach]:
    yield from near(clause, "points scored", len(answer.candidates) / n_params, n_rows)
    yield Breach(clause, "candidates", "finite numbers", "NaN or infinity")


def bests(given: Record, rows: Array) -> list[Iteration]:
    """The best point and α after each candidate, which no draw has a say in."""
    iterations = [begin(rows[0], given.scores[0], given.alpha)]
    for candidate, score in zip(rows[1:], given.scores[1:], strict=False):
        iterations.append(consider(iterations[-1], candidate, score, given.decay))
    return iterations


class Move(NamedTuple):
    """Which of the points scored so far candidate k may have been drawn around."""

    k: int
    allowed: set[int]  # by the rules
    fitting: set[int]  # by the rules, and near enough to it
    distance: float  # to the nearest that is allowed, in the coordinate that is farthest
    reach: float  # α/2


def moves(given: Record, rows: Array, tolerance: float) -> Iterator[Move]:
    """Follow every walk that the rules allow. At temperature 0 there is only one."""
    temperature, allowed = getattr(given, "temperature", 0), {0}
    for k, last in enumerate(bests(given, rows)[:-1], 1):
        reach = last.alpha / 2
        distances = {i: float(np.abs(rows[k] - rows[i]).max()) for i in allowed}
        slack = tolerance + 4 * FLOAT32.eps * reach  # a draw may be a float32
        fitting = {i for i in allowed if distances[i] <= reach + slack}
        yield Move(k, allowed, fitting, min(distances.values(), default=np.inf), reach)
        gains = {i: given.scores[k] - given.scores[i] for i in fitting}
        if temperature > 0:
            allowed = {k} | {i for i, gain in gains.items() if gain < 0}
        else:
            allowed = {k if gain > 0 else i for i, gain in gains.items()}
        temperature *= getattr(given, "cooling", 0)


def climb_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    """For the annealed search and for the Metropolis search."""
    attribution = metropolis_clauses if hasattr(given, "temperature") else annealing_clauses
    walking, best_theta, best_score, alpha = attribution(given)
    rows = as_rows(answer, given.n_params, given.n_iter + 1)
    if rows is None:
        yield from miscounted(walking, answer, given.n_params, given.n_iter + 1)
        return
    tolerance = theta_tolerance(given, answer.candidates, precision)
    yield from near(walking, "the first point scored", rows[0], np.zeros(given.n_params))
    for move in moves(given, rows, tolerance):
        if not move.fitting:
            centres = " or ".join(map(str, sorted(move.allowed)))
            what = f"distance of candidate {move.k} from point {centres}"
            expected = f"at most alpha/2 = {move.reach:.6g}"
            yield Breach(walking, what, expected, f"{move.distance:.6g}", tolerance)
    last = bests(given, rows)[-1]
    yield from near(best_score, "best_score", answer.best_score, last.best_score)
    yield from near(best_theta, "best_theta", answer.best_theta, last.best_theta, tolerance)
    allowed = alpha_tolerance(given, last.alpha, precision)
    yield from near(alpha, "alpha", answer.alpha, last.alpha, allowed)


class Fit(NamedTuple):
    """A Gaussian, with bounds on how far a correct port's can be from it."""

    mean: Array
    deviation: Array
    mean_error: float
    deviation_error: float


def fits(given: Record, generations: Array, precision: Precision) -> Iterator[Fit]:
    """The Gaussian at the start, and then as refitted to each generation that the port drew."""
    eps, zeros = precision.eps, np.zeros(given.n_params)
    yield Fit(zeros, zeros + given.deviation, 0.0, 2 * eps * given.deviation)
    scripts = np.reshape(given.scores[: given.n_iter * given.population], generations.shape[:2])
    for candidates, scores in zip(generations, scripts, strict=True):
        mean, deviation = refit(select_elites(candidates, scores, given.n_elite))
        size = float(np.abs(candidates).max())
        mean_error = (given.n_elite + 2) * eps * size + precision.tiny
        square_error = 2 * (given.n_elite + 4) * eps * size**2 + precision.tiny
        yield Fit(mean, deviation, mean_error, root_error(square_error, deviation.min()))


def spread_of(given: Record, t: int, deviation: Array) -> Array:
    extra = extra_variance(t, given.extra_deviation, given.extra_iterations)
    return np.sqrt(deviation * deviation + extra)


def refit_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    sampled, mean, deviation = cem_clauses(given)
    n_scored = given.n_iter * given.population
    rows = as_rows(answer, given.n_params, n_scored)
    if rows is None:
        yield from miscounted(sampled, answer, given.n_params, n_scored)
        return
    generations = rows.reshape(given.n_iter, given.population, given.n_params)
    *earlier, last = fits(given, generations, precision)
    extra_error = root_error(8 * precision.eps * given.extra_deviation**2, 0)
    for t, (fit, candidates) in enumerate(zip(earlier, generations, strict=True)):
        spread = spread_of(given, t, fit.deviation)
        reach = LARGEST_NORMAL * (spread + fit.deviation_error + extra_error) + fit.mean_error
        for k, i in np.argwhere(np.abs(candidates - fit.mean) > reach)[:1]:
            what = f"coordinate {i} of candidate {k} in iteration {t}"
            yield from near(sampled, what, candidates[k, i], fit.mean[i], reach[i])
    yield from near(mean, "mean", answer.mean, last.mean, last.mean_error)
    yield from near(deviation, "deviation", answer.deviation, last.deviation, last.deviation_error)
