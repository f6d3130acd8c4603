"""What holds of a whole run on CartPole whatever its draws. It is little, as few steps show."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.own_generator.claims import Breach, near, whole
from rlref.conformance.subjects.cartpole.known_episodes import ALWAYS_LASTING
from rlref.conformance.subjects.shared.operation import Record
from rlref.conformance.subjects.shared.precision import FLOAT32, Precision
from rlref.core.cartpole import START_RANGE, TIME_LIMIT

# No start can fall sooner than the first; none that is always pushed left lasts beyond the second.
SHORTEST, LONGEST_PUSHED_LEFT = 8, 11
ORIGIN = (0.0,) * 4


def score_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    if given.theta in {tuple(map(precision.round, theta)) for theta in ALWAYS_LASTING}:
        yield from near("POL-2", "score", answer.score, TIME_LIMIT, 4 * precision.eps * TIME_LIMIT)
    total, n = answer.score * given.n_episodes, given.n_episodes
    if abs(total - np.rint(total)) <= 8 * precision.eps * total:
        total = float(np.rint(total))
    longest = TIME_LIMIT if any(given.theta) else LONGEST_PUSHED_LEFT
    yield from whole("POL-2", "score times n_episodes", total, SHORTEST * n, longest * n)


def climb_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    """θ cannot get farther than if every candidate were accepted."""
    is_hot = getattr(given, "temperature", 0) > 0
    shrinking = 1.0 if is_hot else given.decay
    reach = sum(given.alpha / 2 * shrinking**k for k in range(given.n_iter))
    clause = "MET-4" if hasattr(given, "temperature") else "ANN-6"
    yield from near(clause, "theta", answer.theta, ORIGIN, reach * (1 + 1000 * FLOAT32.eps))


def method_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    can_move = given.n_iter and (given.deviation or given.extra_deviation)
    yield from near("CEM-6", "theta", answer.theta, ORIGIN, 1e30 if can_move else 0.0)


def learning_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    yield from near("PG-3", "length of totals", len(answer.totals), given.n_episodes)
    for k, total in enumerate(answer.totals):
        yield from whole("PG-3", f"totals[{k}]", total, SHORTEST, TIME_LIMIT)
    n_steps, left, right = sum(answer.totals), answer.theta[:4], answer.theta[4:]
    if given.gamma == 0 and given.alpha_w <= 1:  # then only starts teach, each by at most this
        reach = given.n_episodes * given.alpha_theta * START_RANGE * (1 + 1000 * FLOAT32.eps)
        yield from near("PG-3", "theta", answer.theta, ORIGIN * 2, reach)
    if not (given.alpha_theta and n_steps):
        yield from near("PG-3", "theta", answer.theta, ORIGIN * 2)
    # The two scores are opposite, to within a rounding, at every step.
    largest_step = given.alpha_theta * 10 * max(answer.totals, default=0)
    tolerance = 64 * precision.eps * n_steps * (largest_step + max(map(abs, answer.theta)))
    yield from near("PG-3", "the left row of theta", left, np.negative(right), tolerance)
