"""Operations of the annealed search and the Metropolis search."""

import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rlref.conformance.subjects.cartpole.known_episodes import DRIFTING, DRIFTING_DRAWS
from rlref.conformance.subjects.searches.annealing.error_bounds import (
    alpha_tolerance,
    annealing_clauses,
    is_exact,
    metropolis_clauses,
    noise_slack,
    require_clear_acceptances,
    theta_tolerance,
)
from rlref.conformance.subjects.searches.annealing.long_runs import cartpole_climbs, scripted_climbs
from rlref.conformance.subjects.searches.annealing.model import cartpole_climb, scripted_climb
from rlref.conformance.subjects.searches.annealing.own_generator import (
    own_annealed_searches,
    own_annealing_on_cartpole,
    own_metropolis_on_cartpole,
    own_metropolis_searches,
)
from rlref.conformance.subjects.searches.annealing.step_stages import (
    patience,
    stops_above,
    stops_at,
)
from rlref.conformance.subjects.searches.inputs import any_scores
from rlref.conformance.subjects.searches.operations import CartpoleSearch, ScriptedSearch
from rlref.conformance.subjects.shared.cases import Answered, Refusal
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.numbers import simplest_between
from rlref.conformance.subjects.shared.operation import Ask, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

SCORE_STEP = 2.0**-10  # how finely a score that stops a search is measured
SHORT_SCRIPTS = (
    *[(10,), (-3,), (10, 20), (10, 5), (10, 10), (-5, -2), (-2, -5)],
    *[(10, 5, 20), (10, 5, 7), (1, 10, 5), (1, 2, 2, 1, 3), (499, 500, 500, 501, 1)],
)


def any_steps(source: InputSource) -> tuple[float, float]:
    return source.among(1, source.real(0.1, 4), source.power(-4, 3)), source.among(
        0.9, source.real(0.3, 1), source.real(0, 1)
    )


def any_heat(source: InputSource, hottest: float) -> tuple[float, float]:
    return source.real(0.5, hottest) * source.among(1, 1, 1, 0), source.among(
        1, source.real(0.4, 1)
    )


def reaching_500(n_episodes: int, *acceptance: float) -> Iterator[float]:
    """Draws for a search with α = 16 whose first candidate scores 500, and whose next two tie."""
    starts, noise = DRIFTING_DRAWS[: 4 * n_episodes], [0.5 + weight / 16 for weight in DRIFTING]
    return tape(*starts, *[*noise, *starts, *acceptance] * 3)


class AnnealedSearch(ScriptedSearch):
    """The annealed search on n_iter + 1 scripted scores."""

    name = "annealed_search"
    takes = "n_params:integer n_iter:integer alpha decay scores[]"
    gives = "candidates[] best_theta[] best_score alpha"
    clauses: ClassVar[tuple[str, ...]] = ("ANN-1", "ANN-2", "ANN-3", "ANN-4", "ANN-5")
    sweep = 100
    long_runs = staticmethod(scripted_climbs)
    own_generator = staticmethod(own_annealed_searches)

    def n_scores(self, arguments: Values) -> int:
        return int(arguments["n_iter"] + 1)

    def probes(self, precision: Precision) -> Probes:
        yield from ((2, len(scores) - 1, 2, 0.5, scores, tape()) for scores in SHORT_SCRIPTS)
        yield 3, 1, 1, 0.9, (0, 1), tape(0.5, 0, 1 - precision.eps)
        yield 1, 80, 1, 0.9, tuple(range(81)), tape()
        yield 1, 120, 1, 1, (1, *[0] * 119, 2), tape()
        yield 1, 2, 1, 0, (0, 1, 2), tape()
        yield 1, 40, 1, 0.5, tuple(range(41)), tape()

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n_params, n_iter = source.integer(1, 7), source.integer(0, source.among(1, 5, 30))
        return n_params, n_iter, *any_steps(source), any_scores(source, n_iter + 1), source.draws()

    attribution = staticmethod(annealing_clauses)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        scores, iterations = scripted_climb(model, given, draws)
        return scores.coordinates, iterations[-1]

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        tolerance = theta_tolerance(given, truth.candidates, oracle.precision) * noise_slack(oracle)
        candidates, best_theta, best_score, alpha = self.attribution(given)
        return {
            "candidates": Rule(candidates, tolerance),
            "best_theta": Rule(best_theta, tolerance),
            "best_score": Rule(best_score),
            "alpha": Rule(alpha, alpha_tolerance(given, truth.alpha, oracle.precision)),
            "used": Rule(candidates),
        }

    def follow_up(self, ask: Ask) -> None:
        """Bisect for the score at which the search stops, if there is one."""
        heat = (0, 1) if "temperature" in self.takes else ()

        def points_scored(step: int) -> int | None:
            answer = ask((1, 3, 1, 1, *heat, (0, step * SCORE_STEP, 0, 0), tape()))
            return len(answer["candidates"]) if isinstance(answer, dict) else None

        usual, steps = points_scored(1), range(int(1000 / SCORE_STEP) + 1)
        if points_scored(steps[-1]) != usual:
            bisect.bisect(steps, False, key=lambda step: points_scored(step) != usual)

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        scored = [
            case.request["scores"][: len(answer["candidates"]) // case.request["n_params"]]
            for case, answer in answered
            if not isinstance(answer, Refusal)
            and 0 < len(answer["candidates"]) < case.request["n_params"] * case.request["n_iter"]
        ]
        if scored:
            enough = min(map(max, scored))
            yield [stops_at.at(enough)]
            yield [stops_above.at(simplest_between(enough - SCORE_STEP, enough - SCORE_STEP / 2))]
            yield [patience.at(float(max(len(each) - 1 - np.argmax(each) for each in scored)))]


class SimulatedAnnealing(CartpoleSearch):
    """The annealed search on CartPole."""

    name = "simulated_annealing"
    takes = "n_iter:integer n_eval_episodes:integer alpha decay"
    clauses = ("ANN-6",)
    sweep = 30
    long_runs = staticmethod(cartpole_climbs)
    own_generator = staticmethod(own_annealing_on_cartpole)

    def probes(self, precision: Precision) -> Probes:
        yield from [(0, 1, 1, 0.9, tape()), (2, 10, 1, 0.9, tape()), (80, 1, 0, 0.9, tape())]
        yield from ((6, 1, 2, 0.5, tape(seed=seed)) for seed in range(1, 6))
        yield from ((4, 1, 2, 0, tape(seed=seed)) for seed in range(3))
        yield 3, 2, 16, 0.5, reaching_500(2)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return source.integer(1, 9), source.among(1, 1, 2, 3), *any_steps(source), source.draws()

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        _, iterations = cartpole_climb(model, given, draws)
        return iterations[-1].best_theta

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        scores, _ = cartpole_climb(oracle.model, given, Tape(given.draws))
        coordinates = (weight for theta, _ in scores.played for weight in theta)
        tolerance = theta_tolerance(given, coordinates, oracle.precision) * noise_slack(oracle)
        scores.require_clear(
            given.draws,
            0.0 if is_exact(given) and not oracle.model.deviations else tolerance,
            oracle,
        )
        return {"theta": Rule(self.clauses[0], tolerance), "used": Rule(self.clauses[0])}


class MetropolisSearch(AnnealedSearch):
    """The Metropolis search on n_iter + 1 scripted scores."""

    name = "metropolis_search"
    takes = "n_params:integer n_iter:integer alpha decay temperature cooling scores[]"
    clauses = ("MET-1", "MET-2", "MET-3")
    long_runs = staticmethod(partial(scripted_climbs, 4, 0.995))
    own_generator = staticmethod(own_metropolis_searches)

    def probes(self, precision: Precision) -> Probes:
        for scores in SHORT_SCRIPTS:
            yield from ((1, len(scores) - 1, 2, 0.5, t, 1, scores, tape()) for t in (0, 8))
        yield from ((1, 2, 1, 1, 5, 1, (10, 5, 0), tape(0.9, u)) for u in (0.36, 0.37))
        yield from ((1, 3, 1, 1, 10, 0.5, (9, 9, 4, 0), tape(0.9, 0, 0.9, u)) for u in (0.36, 0.37))
        yield 1, 3, 1, 0.5, 10, 0, (10, 9, 9, 8), tape(0.9, 0.1)
        yield 1, 2, 1, 0.5, 0.5, 1, (0, 1000, 0), tape()
        yield from ((1, 2, 1, 1, 1, 1, (25, 0, 0), tape(0.9, u)) for u in (1e-11, 2e-11))
        yield 1, 60, 1, 1, 1, 0.5, tuple(-(2.0**-k) * (k % 3) for k in range(61)), tape()
        yield 1, 80, 1, 0.9, 10, 0.95, tuple(k * 7 % 11 for k in range(81)), tape()
        small_losses = tuple(-(2.0 ** -(5 + k // 3)) * k for k in range(41))
        yield 1, 40, 1, 1, 2**-5, 0.75, small_losses, tape()

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n_params, n_iter, bulk = (
            source.integer(1, 5),
            source.integer(1, source.among(4, 30)),
            source.bulk(),
        )
        scores = tuple(bulk.integer(-4, 4) + k // 4 for k in range(n_iter + 1))
        alpha, decay = any_steps(source)
        steps = alpha, source.among(1, decay)
        return n_params, n_iter, *steps, *any_heat(source, 10), scores, source.draws()

    attribution = staticmethod(metropolis_clauses)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        require_clear_acceptances(scripted_climb, given, oracle)
        return super().rules(given, truth, oracle)


class MetropolisAnnealing(SimulatedAnnealing):
    """The Metropolis search on CartPole."""

    name = "metropolis_annealing"
    takes = f"{SimulatedAnnealing.takes} temperature cooling"
    clauses = ("MET-4",)
    sweep = 20
    long_runs = staticmethod(partial(cartpole_climbs, 10, 0.95))
    own_generator = staticmethod(own_metropolis_on_cartpole)

    def probes(self, precision: Precision) -> Probes:
        yield from [(2, 10, 1, 0.9, 10, 0.95, tape()), (4, 1, 1, 0.9, 0, 1, tape())]
        yield from ((6, 1, 2, 0.5, 30, 0.5, tape(seed=seed)) for seed in range(1, 6))
        yield from ((4, 1, 2, 0, 30, 0, tape(seed=seed)) for seed in range(3))
        yield 3, 1, 16, 0.5, 10, 0.5, reaching_500(1, 0.5)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        *search, draws = super().any_inputs(source)
        return *search, *any_heat(source, 40), draws

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        require_clear_acceptances(cartpole_climb, given, oracle)
        return super().rules(given, truth, oracle)
