"""Operations of the cross-entropy method."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.known_episodes import DRIFTING, DRIFTING_DRAWS
from rlref.conformance.subjects.searches.operations import (
    CartpoleSearch,
    Episodes,
    ScriptedSearch,
    any_scores,
)
from rlref.conformance.subjects.shared.error_bounds import LOOSEST
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import (
    Operation,
    Probes,
    Record,
    Rule,
    Rules,
    TooClose,
)
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core.arguments import Array
from rlref.core.cross_entropy import cross_entropy_search, extra_variance, standard_normal
from rlref.core.policy import Scorer
from rlref.core.randomness import Tape

GAUSSIAN = "population:integer n_elite:integer deviation extra_deviation extra_iterations"


def any_gaussian(source: InputSource, largest: int) -> tuple[Any, ...]:
    population = source.integer(1, largest)
    extra = source.real(0.1, 2) * source.among(0, 1, 1), source.among(2, 25, source.real(0.5, 5))
    return population, source.integer(1, population), source.among(1, source.real(0.1, 4)), *extra


def normal_draws(values: Sequence[float], scale: float) -> list[float]:
    """Draws whose normal values are these times `scale`, rounded alike by any maths library."""
    pairs = ((round(-math.expm1(-((scale * z) ** 2) / 2), 10), 0.5 * (z < 0)) for z in values)
    return [draw for pair in pairs for draw in pair]


def root_error(square_error: float, root: float) -> float:
    return min(math.sqrt(square_error), square_error / root) if root else math.sqrt(square_error)


def root_errors(square_errors: Array, roots: Array) -> Array:
    """How far each root can move when its square moves by that much."""
    lowest = np.sqrt(np.maximum(roots**2 - square_errors, 0))
    return np.divide(square_errors, roots + lowest, np.sqrt(square_errors), where=lowest > 0)


def error_bounds(
    score: Scorer, n_params: int, given: Record, rng: Tape, precision: Precision
) -> tuple[float, float]:
    """How far a correct port's candidates and mean, and its deviation, can be from ours."""
    settings = given.n_iter, given.population, given.n_elite, given.deviation
    extra = given.extra_deviation, given.extra_iterations
    generations = cross_entropy_search(score, n_params, *settings, *extra, rng)
    eps, error, deviation_error = 2 * precision.eps, 0.0, 0.0  # doubled, to be safe
    mean_error, variance_error = np.zeros(n_params), np.zeros(n_params)
    for t, (before, after) in enumerate(itertools.pairwise(generations)):
        spread = np.sqrt(before.deviation**2 + extra_variance(t, *extra))
        is_fading = t <= given.extra_iterations + 1
        spread_error = root_errors(variance_error + 8 * eps * extra[0] ** 2 * is_fading, spread)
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
    if error > LOOSEST:
        raise TooClose
    return error, float(deviation_error + eps * given.deviation)


def cem_clauses(given: Record) -> tuple[str, str, str]:
    """The clauses of the candidates, the mean and the deviation."""
    if given.extra_deviation:
        return "CEM-5", "CEM-5", "CEM-5"
    if given.n_iter == 1:
        return "CEM-2", "CEM-3", "CEM-4"
    return "CEM-4", "CEM-4", "CEM-4"


class StandardNormal(Operation):
    """A standard normal value."""

    name = "standard_normal"
    takes = ""
    gives = "z"
    clauses = ("CEM-1",)
    sweep = 100
    random = True

    def probes(self, precision: Precision) -> Probes:
        pairs = (0.75, 0), (0.75, 0.5), (0.25, 0.125), (0, 0.3), (2**-20, 0), (1 - 2**-23, 0.5)
        return [(tape(*pair),) for pair in (*pairs, (1 - precision.eps / 2, 0))]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return (source.draws(),)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        radius = standard_normal(Tape([given.draws[0], 0.0]))
        tolerance = precision.eps * (16 * (1 + radius) + (2 / radius if radius else 0))
        return {"z": Rule("CEM-1", tolerance), "used": Rule("CEM-1")}


class CrossEntropySearch(ScriptedSearch):
    """The cross-entropy method on n_iter × population scripted scores."""

    name = "cross_entropy_search"
    takes = f"n_params:integer n_iter:integer {GAUSSIAN} scores[]"
    gives = "candidates[] mean[] deviation[]"
    clauses = ("CEM-2", "CEM-3", "CEM-4", "CEM-5")
    sweep = 80

    def n_scores(self, arguments: Values) -> int:
        return int(arguments["n_iter"] * arguments["population"])

    def probes(self, precision: Precision) -> Probes:
        yield 2, 0, 3, 2, 2, 0, 25, (), tape()
        for scores, n_elite in itertools.product([(1, 3, 2), (5, 5, 5), (-2, -1, -2)], (1, 2, 3)):
            yield 2, 1, 3, n_elite, 2, 0, 25, scores, tape()
        yield from ((1, 2, 3, 2, 2, extra, 2, (9, 8, 7, 1, 2, 3), tape()) for extra in (0, 0.5))
        yield 1, 4, 2, 2, 0, 3, 1.5, (1, 2) * 4, tape()
        yield 1, 1, 200, 40, 1, 0.5, 25, tuple(k * 7 % 11 for k in range(200)), tape()

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n_params, n_iter = source.integer(1, 5), source.integer(1, source.among(1, 3, 6))
        gaussian = any_gaussian(source, source.among(4, 10, 40 // n_iter))
        return n_params, n_iter, *gaussian, any_scores(source, n_iter * gaussian[0]), source.draws()

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        script = iter(given.scores)
        error, deviation_error = error_bounds(
            lambda _: next(script), given.n_params, given, Tape(given.draws), precision
        )
        sampled, mean, deviation = cem_clauses(given)
        return {
            "candidates": Rule(sampled, error),
            "mean": Rule(mean, error),
            "deviation": Rule(deviation, deviation_error),
            "used": Rule(sampled),
        }


class CrossEntropyMethod(CartpoleSearch):
    """The cross-entropy method on CartPole."""

    name = "cross_entropy_method"
    takes = f"n_iter:integer {GAUSSIAN}"
    clauses = ("CEM-6",)
    sweep = 20

    def probes(self, precision: Precision) -> Probes:
        yield 0, 3, 2, 1, 0.5, 25, tape()
        yield from ((1 + seed % 2, 4, 2, 1, 0.5, 25, tape(seed=seed)) for seed in range(8))
        yield from ((1, 3, 2, d, extra, 25, tape(seed=1)) for d, extra in ((0, 2), (2, 0)))
        yield 50, 1, 1, 0, 0, 25, tape()
        # Both candidates of both iterations score 500; one normal value is 4.5.
        first = *normal_draws(DRIFTING, 0.75), *normal_draws(DRIFTING, 0.5), *DRIFTING_DRAWS
        yield 2, 2, 2, 1, 0, 25, tape(*first, *normal_draws([-1, 1, 1, 1], 1) * 2, *DRIFTING_DRAWS)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return source.integer(1, 3), *any_gaussian(source, 5), source.draws()

    def idle_draws(self, given: Record) -> int:
        has_collapsed = given.deviation == 0 or (given.n_elite == 1 and given.n_iter > 1)
        last_extra = extra_variance(given.n_iter - 1, given.extra_deviation, given.extra_iterations)
        return int(8 * given.population * given.n_iter) if has_collapsed and not last_extra else 0

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        episodes = Episodes(given.draws, 1)
        error, _ = error_bounds(episodes, 4, given, episodes.tape, precision)
        episodes.require_clear(error, precision)
        return {"theta": Rule("CEM-6", error), "used": Rule("CEM-6")}
