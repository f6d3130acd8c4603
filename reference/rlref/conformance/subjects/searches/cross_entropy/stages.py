"""The stages of the cross-entropy method: normals → spread → elites → refit → stopping → result."""

import math
from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.cross_entropy import (
    Generation,
    extra_variance,
    refit,
    select_elites,
    standard_normal,
)
from rlref.core.notation import Array
from rlref.core.randomness import Draws

normal = Stage(standard_normal)


@normal.choice("CEM-1", "the normal value uses the sine; use the cosine")
def normal_from_the_sine(rng: Draws) -> float:
    radius = math.sqrt(-2 * math.log(1 - rng.random()))
    return radius * math.sin(2 * math.pi * rng.random())


@normal.choice("CEM-1", "the radius uses ln(u), which is infinite at u = 0; use ln(1 - u)")
def normal_from_log_u(rng: Draws) -> float:
    radius = math.sqrt(-2 * math.log(rng.random()))
    return radius * math.cos(2 * math.pi * rng.random())


@normal.bug(
    "RAND-2",
    "with its own generator the port sums a few uniforms for a normal value, which lacks the tails",
)
def own_normal_from_three_uniforms(rng: Draws) -> float:
    return 2 * sum(rng.random() - 0.5 for _ in range(3))


@Stage
def layout(normals: Array, population: int) -> Array:
    """The normal values, in the order drawn, as a row for each candidate."""
    return normals.reshape(population, -1)


@layout.choice(
    "CEM-2", "draws fill one coordinate of every candidate first; finish each candidate in turn"
)
def population_drawn_by_coordinate(normals: Array, population: int) -> Array:
    return normals.reshape(-1, population).T


@Stage
def spread(deviation: Array, extra: Array) -> Array:
    return np.sqrt(deviation * deviation + extra)


@spread.bug("CEM-2", "the deviation is used as a variance; square it under the root")
def deviation_used_as_variance(deviation: Array, extra: Array) -> Array:
    return np.sqrt(deviation + extra)


@spread.bug("CEM-5", "the extra noise is added to the deviation; add its variance to the variance")
def extra_added_to_the_deviation(deviation: Array, extra: Array) -> Array:
    return deviation + np.sqrt(extra)


@Stage
def clock(t: int, population: int) -> Sequence[int]:
    """The time by which the extra variance has faded: for all candidates, or for each."""
    return [t]


@clock.bug("CEM-5", "the extra variance fades with each candidate; it fades with each iteration")
def extra_fades_by_sample(t: int, population: int) -> Sequence[int]:
    return range(t * population, (t + 1) * population)


extra = Stage(extra_variance)


@extra.bug(
    "CEM-5", "the extra variance stays whole until extra_iterations, as with integer division"
)
def extra_never_fades(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return extra_deviation**2 if t < extra_iterations else 0.0


@extra.bug("CEM-5", "the extra variance goes below 0 after extra_iterations; floor it at 0")
def extra_goes_negative(t: int, extra_deviation: float, extra_iterations: float) -> float:
    return extra_deviation**2 * (1 - t / extra_iterations)


elites = Stage(select_elites)


@elites.bug("CEM-3", "the lowest scores are kept; keep the highest")
def worst_kept(candidates: Array, scores: Array, n_elite: int) -> Array:
    return select_elites(candidates, -scores, n_elite)


@elites.bug(
    "CEM-3",
    "ties go to the later candidate, as when an ascending sort is reversed; prefer the earlier",
)
def ties_go_to_the_later(candidates: Array, scores: Array, n_elite: int) -> Array:
    return select_elites(candidates[::-1], scores[::-1], n_elite)


@Stage
def elite_count(n_elite: int, population: int) -> int:
    return n_elite


@elite_count.bug(
    "CEM-3", "a fifth of the population is kept, or all of it if that rounds to 0; keep n_elite"
)
def zero_elites_selects_all(n_elite: int, population: int) -> int:
    return population // 5 or population


fit = Stage(refit)


@fit.bug("CEM-4", "the variance is divided by n - 1; divide it by n")
def divisor_n_minus_one(elites: Array) -> tuple[Array, Array]:
    mean, deviation = refit(elites)
    return mean, np.sqrt(deviation * deviation * len(elites) / (len(elites) - 1))


@Stage
def next_deviation(last: Array, fitted: Array) -> Array:
    return fitted


@next_deviation.bug("CEM-4", "only the mean is refitted; refit the deviation too")
def spread_never_refitted(last: Array, fitted: Array) -> Array:
    return last


@next_deviation.bug("CEM-4", "the deviation is kept above 0.01; it has no floor")
def deviation_has_a_floor(last: Array, fitted: Array) -> Array:
    return np.maximum(fitted, 0.01)


@Stage
def n_generations(n_iter: int) -> int:
    return n_iter


@n_generations.bug("CEM-2", "the method runs n_iter - 1 iterations")
def one_generation_short(n_iter: int) -> int:
    return n_iter - 1


@Stage
def stops_after(generation: Generation) -> bool:
    """On CartPole."""
    return False


@stops_after.choice(
    "CEM-6", "the method stops once the mean score is 475; it runs all n_iter iterations"
)
def method_stops_when_solved(generation: Generation) -> bool:
    return len(generation.scores) > 0 and bool(generation.scores.mean() >= 475)


@Stage
def result(last: Generation) -> Array:
    """On CartPole."""
    return last.mean


@result.choice("CEM-6", "the last iteration's best candidate is returned; return the mean")
def best_candidate_returned(last: Generation) -> Array:
    return np.array(last.candidates[last.scores.argmax()] if len(last.scores) else last.mean)
