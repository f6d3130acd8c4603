"""What follows from the candidates that the cross-entropy method reports, and their scores."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlref.conformance.subjects.cartpole.scripted_episodes import played_out, scripted_lengths
from rlref.conformance.subjects.searches.cross_entropy import noise_stages, stages
from rlref.conformance.subjects.searches.cross_entropy.error_bounds import cem_clauses, root_errors
from rlref.conformance.subjects.searches.cross_entropy.model import CrossEntropy
from rlref.conformance.subjects.searches.own_generator import (
    ORIGIN,
    as_rows,
    even_step,
    miscounted,
    played_the_winners,
)
from rlref.conformance.subjects.shared.claims import Breach, near
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import EpisodeCounter, Miscount
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core.notation import Array

OF_THE_REFIT = (
    stages.elites,
    stages.elite_count,
    stages.fit,
    stages.correction,
    stages.next_mean,
    stages.next_deviation,
    stages.deviation_guard,
    noise_stages.clock,
    noise_stages.extra,
    noise_stages.spread,
    noise_stages.widened,
)
LARGEST_NORMAL = 10  # the chance of a larger one is 2e-23


class Fit(NamedTuple):
    """A Gaussian, with bounds on how far a correct port's can be from it."""

    mean: Array
    deviation: Array
    mean_error: float
    deviation_error: float


def fits(search: CrossEntropy, generations: Array, precision: Precision) -> Iterator[Fit]:
    """The Gaussian at the start, and then as refitted to each generation that the port drew."""
    given, eps, last = search.given, precision.eps, search.begin()
    yield Fit(last.mean, last.deviation, 0.0, 2 * eps * given.deviation)
    scripts = np.reshape(given.scores[: given.n_iter * given.population], generations.shape[:2])
    for t, (candidates, scores) in enumerate(zip(generations, scripts, strict=True)):
        last = search.refit(t, last, candidates, scores)
        size = float(np.abs(candidates).max())
        mean_error = (given.n_elite + 2) * eps * size + precision.tiny
        square_error = 2 * (given.n_elite + 4) * eps * size**2 + precision.tiny
        square_errors = np.full(search.n_params, square_error)
        deviation_error = float(root_errors(square_errors, last.deviation).max())
        slack = 8 * (t + 1) if search.model.deviations else 1  # smoothing carries errors forward
        yield Fit(last.mean, last.deviation, slack * mean_error, slack * deviation_error)


def refit_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    sampled, mean, deviation = cem_clauses(given)
    n_scored = given.n_iter * given.population
    rows = as_rows(answer, given.n_params, n_scored)
    if rows is None:
        yield from miscounted(sampled, answer, given.n_params, n_scored)
        return
    generations = rows.reshape(given.n_iter, given.population, given.n_params)
    search = CrossEntropy(oracle.model, given)
    *earlier, last = fits(search, generations, oracle.precision)
    extra_error = math.sqrt(8 * oracle.precision.eps * given.extra_deviation**2)
    for t, (fit, candidates) in enumerate(zip(earlier, generations, strict=True)):
        spread = search.spread(t, fit.deviation).max(axis=0)
        reach = LARGEST_NORMAL * (spread + fit.deviation_error + extra_error) + fit.mean_error
        for k, i in np.argwhere(np.abs(candidates - fit.mean) > reach)[:1]:
            what = f"coordinate {i} of candidate {k} in iteration {t}"
            yield from near(sampled, what, candidates[k, i], fit.mean[i], reach[i])
    yield from near(mean, "mean", answer.mean, last.mean, last.mean_error)
    yield from near(deviation, "deviation", answer.deviation, last.deviation, last.deviation_error)


def method_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    can_move = given.n_iter and (given.deviation or given.extra_deviation)
    yield from near("CEM-6", "theta", answer.theta, ORIGIN, 1e30 if can_move else 0.0)


def method_episodes(given: Record) -> int:
    return int(given.n_iter * given.population)


def method_step_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    """The scripts keep one elite, so the mean is the last generation's best."""
    yield from played_out("CEM-6", method_episodes(given), given, answer)
    first = method_episodes(given) - given.population
    winner = first + int(scripted_lengths(given, method_episodes(given))[first:].argmax())
    yield from played_the_winners("CEM-6", [winner], given, answer, oracle)


def generation_miscounts(counter: EpisodeCounter) -> Iterator[Miscount]:
    sizes = [counter.episodes(1, population, 1, 1, 0, 25) for population in (2, 3, 4)]
    each_candidate = even_step(*sizes)
    are_only_starts = counter.uses_gymnasium or counter.takes_normals
    if are_only_starts and each_candidate > 1 and each_candidate.is_integer():
        yield Miscount("episodes a candidate", 1, each_candidate)
    elif are_only_starts and sizes == [1, 1, 1]:
        yield Miscount("fresh starts a candidate", 1, 0)
