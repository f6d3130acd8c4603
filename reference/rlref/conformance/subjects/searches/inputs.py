"""Scripts of scores, for any search."""

from rlref.conformance.subjects.shared.inputs import InputSource


def any_scores(source: InputSource, n: int) -> tuple[float, ...]:
    """Scores with ties, near ties, signs and CartPole's maximum, rising or not."""
    bulk, base = source.bulk(), source.among(10, 0, -20, 498, 1000)
    unit, rise = source.among(1, 1, 0.25, 2**-14, 2**-36), source.among(0, 0, 1)
    return tuple(base + unit * (rise * k + bulk.integer(0, 5)) for k in range(n))


def scores_with_plateaus(n: int) -> tuple[float, ...]:
    """Scores that improve at once, then ever more seldom, and once more at the very end."""
    improving = {1, 2, 4, 7, 12, 25, 60, 190, n - 2}
    level, scores = 100, []
    for k in range(n):
        level += 50 * (k in improving)
        scores.append(float(level if k in improving else level - k * 7 % 11))
    return tuple(scores)
