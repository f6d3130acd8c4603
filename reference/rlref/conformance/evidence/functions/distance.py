"""How far a model's answer is from a port's, from 0 for the same to 1 for nothing alike."""

import itertools
import math
import re
from collections.abc import Sequence

from rlref.conformance.subjects.shared.cases import (
    Answer,
    Case,
    Expectation,
    Refusal,
    as_tuple,
    wrong_fields,
)

# Agreeing exactly counts for more than coming near, but coming near counts, since two deviations
# often hide each other.
LEAST_MISS, DIGITS = 0.4, 8
DRAWS_WEIGHT = 0.1
# For an answer that the model leaves open, or where it overflows and the port gets through.
UNSURE = 0.05
# A model's overflow or division by zero accounts only for an error of that kind.
OF_ARITHMETIC = re.compile(
    r"overflow|zero|divi|math |\bnan\b|\binf|finite|statistics", re.IGNORECASE
)


def number_distance(actual: float, modelled: float, tolerance: float) -> float:
    error = abs(actual - modelled)
    if actual == modelled or error <= tolerance:
        return 0.0
    if not math.isfinite(error):
        return 0.0 if math.isnan(actual) and math.isnan(modelled) else 1.0
    share = error / (abs(actual) + abs(modelled))
    return LEAST_MISS + (1 - LEAST_MISS) * max(0.0, 1 + math.log10(share + 1e-300) / DIGITS)


def allowance(expected: Expectation, actual: Sequence[float], eps: float) -> float:
    """The case's tolerance is for the oracle's answer. Another is rounded at its own size."""
    if expected.tolerance == 0:
        return 0.0
    size = max(map(abs, actual), default=0.0)
    return expected.tolerance + (16 * eps * size if math.isfinite(size) else 0.0)


def is_lost(case: Case, answer: Answer) -> bool:
    """Python raises where C gives NaN or infinity, so these count as one outcome."""
    if isinstance(answer, Refusal):
        return True
    if all(math.isfinite(sum(as_tuple(answer[name]))) for name in case.expected):
        return False
    return not all(
        math.isfinite(v) for name in wrong_fields(case, answer) for v in as_tuple(answer[name])
    )


def is_open(modelled: Answer) -> bool:
    return isinstance(modelled, Refusal) and modelled.is_open


def is_excused(case: Case, answer: Answer, modelled: Answer) -> bool:
    """Whether the model has no answer, and the port may have either none or the right one."""
    if isinstance(modelled, Refusal) and modelled.is_open:
        return isinstance(answer, Refusal) or not modelled.is_endless
    if isinstance(answer, Refusal) and not OF_ARITHMETIC.search(answer.reason):
        return False
    return is_lost(case, modelled) and (
        is_lost(case, answer) or not set(wrong_fields(case, answer)) - {"used"}
    )


def field_distances(case: Case, answer: Answer, modelled: Answer, eps: float) -> dict[str, float]:
    """Only those that are not 0."""
    if isinstance(answer, Refusal) or isinstance(modelled, Refusal):
        return dict.fromkeys(case.expected, 1.0)
    distances = {}
    for name, expected in case.expected.items():
        if answer[name] == modelled[name]:
            continue
        actual, theirs = as_tuple(answer[name]), as_tuple(modelled[name])
        tolerance = allowance(expected, actual, eps)
        total = sum(map(number_distance, actual, theirs, itertools.repeat(tolerance)))
        if len(actual) != len(theirs):
            total += abs(len(actual) - len(theirs))
            distances[name] = 0.3 + 0.7 * total / max(len(actual), len(theirs))
        elif total:
            distances[name] = 0.1 + 0.9 * total / len(actual)
    return distances
