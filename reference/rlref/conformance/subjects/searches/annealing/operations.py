"""Operations of the annealed search and the Metropolis search."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

from rlref.conformance.subjects.cartpole.known_episodes import DRIFTING, DRIFTING_DRAWS
from rlref.conformance.subjects.searches.operations import (
    CartpoleSearch,
    Episodes,
    ScriptedSearch,
    any_scores,
)
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import GRID, InputSource, tape
from rlref.conformance.subjects.shared.operation import Probes, Record, Rule, Rules, TooClose
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core.annealing import Iteration
from rlref.core.metropolis import metropolis_search
from rlref.core.policy import Scorer
from rlref.core.randomness import Tape

SCRIPTS = (
    *[(10,), (-3,), (10, 20), (10, 5), (10, 10), (-5, -2), (-2, -5)],
    *[(10, 5, 20), (10, 5, 7), (1, 10, 5), (1, 2, 2, 1, 3), (499, 500, 500, 501, 1)],
)
# Wider than any rounding of exp(gain / T) could move a decision, in units of eps.
TEMPERATURE_DOUBT = 4096


def theta_tolerance(given: Record, coordinates: Iterable[float], precision: Precision) -> float:
    size = given.alpha + max(map(abs, coordinates))
    return float(4 * precision.eps * (given.n_iter + 2) * size)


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


def is_exact(given: Record) -> bool:
    """Whether every candidate has so few bits that no way of working it out can round."""
    has_few_bits = given.alpha in (1, 2, 4, 8) and given.decay == 1 and given.n_iter <= 8
    used = given.draws[:-2]  # the last two are spare
    return bool(has_few_bits and all((draw * GRID).is_integer() for draw in used))


def idle_draws(given: Record, n_params: int) -> int:
    """Those for noise of width 0, and for acceptance at temperature 0."""
    noise = n_params if given.alpha * given.decay == 0 else 0
    may_be_cold = hasattr(given, "temperature") and given.temperature * given.cooling == 0
    return int(given.n_iter * (noise + may_be_cold))


def alpha_tolerance(given: Record, alpha: float, precision: Precision) -> float:
    return float(2 * precision.eps * (given.n_iter + 2) * alpha + precision.tiny)


def annealing_clauses(given: Record) -> tuple[str, str, str, str]:
    """The clauses of the candidates, the best θ, the best score and α."""
    if given.n_iter == 0:
        return "ANN-1", "ANN-1", "ANN-1", "ANN-4"
    if given.n_iter == 1:
        return "ANN-2", "ANN-3", "ANN-3", "ANN-4"
    return "ANN-5", "ANN-5", "ANN-3", "ANN-4"


def metropolis_clauses(given: Record) -> tuple[str, str, str, str]:
    # With a constant step the candidates show nothing but which were accepted.
    steps_agree = given.decay == 1 or given.n_iter < 2
    walking = "MET-3" if not steps_agree else "MET-1" if given.cooling == 1 else "MET-2"
    return walking, "MET-3", "MET-3", "MET-3"


def walk(
    score: Scorer, n_params: int, given: Record, rng: Tape, scale: float = 1.0
) -> list[Iteration]:
    """The search's iterations, when the temperature is `scale` times what was given."""
    heat = getattr(given, "temperature", 0) * scale, getattr(given, "cooling", 1)
    steps = metropolis_search(score, n_params, given.n_iter, given.alpha, given.decay, *heat, rng)
    return list(steps)


def require_same(walk_at: Callable[[float], list[Iteration]], precision: Precision) -> None:
    doubt = TEMPERATURE_DOUBT * precision.eps
    cooler, hotter = ([step.accepted for step in walk_at(1 + way * doubt)] for way in (-1, 1))
    if cooler != hotter:
        raise TooClose


class AnnealedSearch(ScriptedSearch):
    """The annealed search on n_iter + 1 scripted scores."""

    name = "annealed_search"
    takes = "n_params:integer n_iter:integer alpha decay scores[]"
    gives = "candidates[] best_theta[] best_score alpha"
    clauses: ClassVar[tuple[str, ...]] = ("ANN-1", "ANN-2", "ANN-3", "ANN-4", "ANN-5")
    sweep = 100

    def n_scores(self, arguments: Values) -> int:
        return int(arguments["n_iter"] + 1)

    def probes(self, precision: Precision) -> Probes:
        yield from ((2, len(scores) - 1, 2, 0.5, scores, tape()) for scores in SCRIPTS)
        yield 3, 1, 1, 0.9, (0, 1), tape(0.5, 0, 1 - precision.eps)
        yield 1, 80, 1, 0.9, tuple(range(81)), tape()
        yield 1, 120, 1, 1, (1, *[0] * 119, 2), tape()
        yield 1, 2, 1, 0, (0, 1, 2), tape()
        yield 1, 40, 1, 0.5, tuple(range(41)), tape()

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n_params, n_iter = source.integer(1, 7), source.integer(0, source.among(1, 5, 30))
        return n_params, n_iter, *any_steps(source), any_scores(source, n_iter + 1), source.draws()

    attribution = staticmethod(annealing_clauses)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        tolerance = theta_tolerance(given, truth.candidates, precision)
        candidates, best_theta, best_score, alpha = self.attribution(given)
        return {
            "candidates": Rule(candidates, tolerance),
            "best_theta": Rule(best_theta, tolerance),
            "best_score": Rule(best_score),
            "alpha": Rule(alpha, alpha_tolerance(given, truth.alpha, precision)),
            "used": Rule(candidates),
        }


class MetropolisSearch(AnnealedSearch):
    """The Metropolis search on n_iter + 1 scripted scores."""

    name = "metropolis_search"
    takes = "n_params:integer n_iter:integer alpha decay temperature cooling scores[]"
    clauses = ("MET-1", "MET-2", "MET-3")

    def probes(self, precision: Precision) -> Probes:
        for scores in SCRIPTS:
            yield from ((1, len(scores) - 1, 2, 0.5, t, 1, scores, tape()) for t in (0, 8))
        yield from ((1, 2, 1, 1, 5, 1, (10, 5, 0), tape(0.9, u)) for u in (0.36, 0.37))
        yield from ((1, 3, 1, 1, 10, 0.5, (9, 9, 4, 0), tape(0.9, 0, 0.9, u)) for u in (0.36, 0.37))
        yield 1, 3, 1, 0.5, 10, 0, (10, 9, 9, 8), tape(0.9, 0.1)
        yield 1, 2, 1, 0.5, 0.5, 1, (0, 1000, 0), tape()
        yield from ((1, 2, 1, 1, 1, 1, (25, 0, 0), tape(0.9, u)) for u in (1e-11, 2e-11))
        yield 1, 60, 1, 1, 1, 0.5, tuple(-(2.0**-k) * (k % 3) for k in range(61)), tape()
        yield 1, 80, 1, 0.9, 10, 0.95, tuple(k * 7 % 11 for k in range(81)), tape()
        yield (
            1,
            40,
            1,
            1,
            2**-5,
            0.75,
            tuple(-(2.0 ** -(5 + k // 3)) * k for k in range(41)),
            tape(),
        )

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

    def idle_draws(self, given: Record) -> int:
        return idle_draws(given, given.n_params)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        def walk_at(scale: float) -> list[Iteration]:
            script = iter(given.scores)
            return walk(lambda _: next(script), given.n_params, given, Tape(given.draws), scale)

        require_same(walk_at, precision)
        return super().rules(given, truth, precision)


class SimulatedAnnealing(CartpoleSearch):
    """The annealed search on CartPole."""

    name = "simulated_annealing"
    takes = "n_iter:integer n_eval_episodes:integer alpha decay"
    clauses = ("ANN-6",)
    sweep = 30

    def probes(self, precision: Precision) -> Probes:
        yield from [(0, 1, 1, 0.9, tape()), (2, 10, 1, 0.9, tape()), (80, 1, 0, 0.9, tape())]
        yield from ((6, 1, 2, 0.5, tape(seed=seed)) for seed in range(1, 6))
        yield from ((4, 1, 2, 0, tape(seed=seed)) for seed in range(3))
        yield 3, 2, 16, 0.5, reaching_500(2)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return source.integer(1, 9), source.among(1, 1, 2, 3), *any_steps(source), source.draws()

    def idle_draws(self, given: Record) -> int:
        return idle_draws(given, 4)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        episodes = Episodes(given.draws, given.n_eval_episodes)
        walk(episodes, 4, given, episodes.tape)
        coordinates = (weight for theta, _ in episodes.played for weight in theta)
        tolerance = theta_tolerance(given, coordinates, precision)
        episodes.require_clear(0.0 if is_exact(given) else tolerance, precision)
        return {"theta": Rule(self.clauses[0], tolerance), "used": Rule(self.clauses[0])}


class MetropolisAnnealing(SimulatedAnnealing):
    """The Metropolis search on CartPole."""

    name = "metropolis_annealing"
    takes = f"{SimulatedAnnealing.takes} temperature cooling"
    clauses = ("MET-4",)
    sweep = 20

    def probes(self, precision: Precision) -> Probes:
        yield from [(2, 10, 1, 0.9, 10, 0.95, tape()), (4, 1, 1, 0.9, 0, 1, tape())]
        yield from ((6, 1, 2, 0.5, 30, 0.5, tape(seed=seed)) for seed in range(1, 6))
        yield from ((4, 1, 2, 0, 30, 0, tape(seed=seed)) for seed in range(3))
        yield 3, 1, 16, 0.5, 10, 0.5, reaching_500(1, 0.5)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        *search, draws = super().any_inputs(source)
        return *search, *any_heat(source, 40), draws

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        def walk_at(scale: float) -> list[Iteration]:
            episodes = Episodes(given.draws, given.n_eval_episodes)
            return walk(episodes, 4, given, episodes.tape, scale)

        require_same(walk_at, precision)
        return super().rules(given, truth, precision)
