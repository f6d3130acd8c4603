"""How far rounding can take a correct climb from the model's, and which clause a field shows."""

from collections.abc import Callable, Iterable
from typing import Any

from rlref.conformance.subjects.shared.error_bounds import TooClose
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import GRID
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.annealing import Iteration
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

# Wider than any rounding of exp(gain / T) could move a decision, in units of eps.
TEMPERATURE_DOUBT = 4096


def theta_tolerance(given: Record, coordinates: Iterable[float], precision: Precision) -> float:
    size = given.alpha + max(map(abs, coordinates))
    return float(4 * precision.eps * (given.n_iter + 2) * size)


def alpha_tolerance(given: Record, alpha: float, precision: Precision) -> float:
    return float(2 * precision.eps * (given.n_iter + 2) * alpha + precision.tiny)


def is_exact(given: Record) -> bool:
    """Whether every candidate has so few bits that no way of working it out can round."""
    has_few_bits = given.alpha in (1, 2, 4, 8) and given.decay == 1 and given.n_iter <= 8
    used = given.draws[:-2]  # the last two are spare
    return bool(has_few_bits and all((draw * GRID).is_integer() for draw in used))


def require_clear_acceptances(
    climb: Callable[[Model, Record, Draws], tuple[Any, list[Iteration]]],
    given: Record,
    oracle: Oracle,
) -> None:
    """Raise `TooClose` unless a slightly cooler and a slightly hotter walk go the same way."""

    def accepted_at(scale: float) -> list[bool]:
        scaled = Record(**vars(given) | {"temperature": given.temperature * scale})
        _, iterations = climb(oracle.model, scaled, Tape(given.draws))
        return [iteration.accepted for iteration in iterations]

    doubt = TEMPERATURE_DOUBT * oracle.precision.eps
    if accepted_at(1 - doubt) != accepted_at(1 + doubt):
        raise TooClose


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


def noise_slack(oracle: Oracle) -> float:
    """A normal value rounds by far more than a uniform one (CEM-1), and a step may grow."""
    return 16 if oracle.model.deviations else 1
