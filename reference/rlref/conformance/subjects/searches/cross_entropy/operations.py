"""Operations of the cross-entropy method."""

import itertools
import math
from typing import Any

from rlref.conformance.subjects.cartpole.known_episodes import DRIFTING, DRIFTING_DRAWS
from rlref.conformance.subjects.searches.cross_entropy import sampling_stages
from rlref.conformance.subjects.searches.cross_entropy.error_bounds import cem_clauses, error_bounds
from rlref.conformance.subjects.searches.cross_entropy.inputs import any_gaussian, normal_draws
from rlref.conformance.subjects.searches.cross_entropy.long_runs import (
    cartpole_generations,
    scripted_generations,
)
from rlref.conformance.subjects.searches.cross_entropy.model import CrossEntropy
from rlref.conformance.subjects.searches.cross_entropy.own_generator import (
    own_cross_entropy_on_cartpole,
    own_cross_entropy_searches,
    own_normals,
)
from rlref.conformance.subjects.searches.inputs import any_scores
from rlref.conformance.subjects.searches.operations import CartpoleSearch, ScriptedSearch
from rlref.conformance.subjects.searches.scores import ScriptedScores
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.cross_entropy import standard_normal
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

GAUSSIAN = "population:integer n_elite:integer deviation extra_deviation extra_iterations"


class StandardNormal(Operation):
    """A standard normal value."""

    name = "standard_normal"
    takes = ""
    gives = "z"
    clauses = ("CEM-1",)
    sweep = 100
    random = True
    own_generator = staticmethod(own_normals)

    def probes(self, precision: Precision) -> Probes:
        pairs = (0.75, 0), (0.75, 0.5), (0.25, 0.125), (0, 0.3), (2**-20, 0), (1 - 2**-23, 0.5)
        return [(tape(*pair),) for pair in (*pairs, (1 - precision.eps / 2, 0))]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return (source.draws(),)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model[sampling_stages.normal](draws)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        radius = standard_normal(Tape([given.draws[0], 0.0]))
        tolerance = oracle.precision.eps * (16 * (1 + radius) + (2 / radius if radius else 0))
        if oracle.model.deviations:  # which may take the radius from the other draw, or from ln(u)
            nearest_end = max(min(*given.draws[:2], *(1 - u for u in given.draws[:2])), 1e-300)
            tolerance += oracle.precision.eps * (128 + 2 / math.sqrt(nearest_end))
        return {"z": Rule("CEM-1", tolerance), "used": Rule("CEM-1")}


class CrossEntropySearch(ScriptedSearch):
    """The cross-entropy method on n_iter × population scripted scores."""

    name = "cross_entropy_search"
    takes = f"n_params:integer n_iter:integer {GAUSSIAN} scores[]"
    gives = "candidates[] mean[] deviation[]"
    clauses = ("CEM-2", "CEM-3", "CEM-4", "CEM-5")
    sweep = 80
    long_runs = staticmethod(scripted_generations)
    own_generator = staticmethod(own_cross_entropy_searches)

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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        scores = ScriptedScores(given.scores)
        last = CrossEntropy(model, given).result(scores, draws)
        return scores.coordinates, last

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        search = CrossEntropy(oracle.model, given)
        generations = search.search(ScriptedScores(given.scores), Tape(given.draws))
        error, deviation_error = error_bounds(search, generations, oracle.precision)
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
    long_runs = staticmethod(cartpole_generations)
    own_generator = staticmethod(own_cross_entropy_on_cartpole)

    def probes(self, precision: Precision) -> Probes:
        yield 0, 3, 2, 1, 0.5, 25, tape()
        yield from ((1 + seed % 2, 4, 2, 1, 0.5, 25, tape(seed=seed)) for seed in range(8))
        yield from ((1, 3, 2, d, extra, 25, tape(seed=1)) for d, extra in ((0, 2), (2, 0)))
        yield 50, 1, 1, 0, 0, 25, tape()
        # Both candidates of both iterations score 500; one normal value is 4.5.
        first = *normal_draws(DRIFTING, 0.75), *normal_draws(DRIFTING, 0.5), *DRIFTING_DRAWS
        yield 2, 2, 2, 1, 0, 25, tape(*first, *normal_draws([-1, 1, 1, 1], 1) * 2, *DRIFTING_DRAWS)
        # Only the elite does, which tells a stop on the population's score from one on the best.
        first = *normal_draws(DRIFTING, 0.75), *normal_draws([-1, 0, -1, -1], 1), *DRIFTING_DRAWS
        yield 2, 2, 1, 1, 0, 25, tape(*first, *normal_draws([-1, 1, 1, 1], 1) * 2, *DRIFTING_DRAWS)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return source.integer(1, 3), *any_gaussian(source, 5), source.draws()

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        search = CrossEntropy(model, given)
        return search.result(search.episode_scores(draws), draws).mean

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        search = CrossEntropy(oracle.model, given)
        scores = search.episode_scores(Tape(given.draws))
        error, _ = error_bounds(search, search.search(scores, scores.draws), oracle.precision)
        scores.require_clear(given.draws, error, oracle)
        return {"theta": Rule("CEM-6", error), "used": Rule("CEM-6")}
