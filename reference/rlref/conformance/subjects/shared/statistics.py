"""Statistical tests whose false-alarm rates are bounded at every sample size."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy  # its submodules load on first use, and most processes never need them
from numpy.typing import NDArray

from rlref.core.notation import Array

FALSE_ALARM_BUDGET = 1e-6
MOST_TESTS = 1000
LEVEL = FALSE_ALARM_BUDGET / MOST_TESTS
MISS_RATE = 1e-6
# A generator may have as few as 15 bits, which moves any chance by up to this much.
GRAIN = 2.0**-13
TILTS = tuple(way * 2.0**k for k in range(-4, 3) for way in (1, -1))
FEWEST_VALUES, FEWEST_STATES = 2**15, 2**31


@dataclass(frozen=True)
class Measure:
    """One test. Under the spec, `p_value` is below any level with at most that chance."""

    name: str
    n: int
    expected: float
    actual: float
    p_value: float
    tolerance: Callable[[], float]

    @property
    def failed(self) -> bool:
        return not self.p_value >= LEVEL


def share(name: str, hits: NDArray[np.bool_], chance: float, at_most: bool = False) -> Measure:
    """An exact binomial test of how often something happened."""
    n, count, grain = hits.size, int(hits.sum()), GRAIN if chance and not at_most else 0.0

    def p_value(k: int) -> float:
        above = scipy.special.bdtrc(k - 1, n, min(chance + grain, 1)) if k else 1.0
        below = 1.0 if at_most else scipy.special.bdtr(k, n, max(chance - grain, 0))
        return float(min(1, 2 * above, 2 * below))

    tolerance = partial(widest_passing, p_value, n, count, chance)
    return Measure(f"share of {name}", n, chance, count / max(n, 1), p_value(count), tolerance)


def calibration(name: str, hits: NDArray[np.bool_], chances: Array) -> Measure:
    """A test of events whose chances differ, and may depend on the events before.

    Each tilt makes a likelihood ratio whose mean is at most 1, so Markov's inequality bounds it.
    """
    n, count = hits.size, int(hits.sum())

    def log_ratio(k: int, tilt: float) -> float:
        kindest = (chances + math.copysign(GRAIN, tilt)).clip(0, 1)
        return float(tilt * k - np.log1p(kindest * math.expm1(tilt)).sum())

    def p_value(k: int) -> float:
        evidence = max(0.0, *(log_ratio(k, tilt) for tilt in TILTS))
        return min(1.0, len(TILTS) * math.exp(-evidence))

    expected = float(chances.mean()) if n else 0.0
    tolerance = partial(widest_passing, p_value, n, count, expected)
    return Measure(f"share of {name}", n, expected, count / max(n, 1), p_value(count), tolerance)


def widest_passing(p_value: Callable[[int], float], n: int, count: int, chance: float) -> float:
    """How far a share may be from its chance, on the side where this count lies."""
    way, middle = 1 if count > n * chance else -1, round(n * chance)
    counts = range(middle, n + 1 if way > 0 else -1, way)
    return (bisect.bisect(counts, False, key=lambda k: p_value(k) < LEVEL) - 1) / n


def mean_square(name: str, normals: Array) -> Measure:
    """A chi-squared test of normal values' variance, which a coarse generator may put 1% off."""
    n, total = normals.size, float(np.square(normals).sum())
    above, below = scipy.special.chdtrc(n, total / 1.01), scipy.special.chdtr(n, total / 0.99)

    def tolerance() -> float:
        return float(1.01 * scipy.special.chdtri(n, LEVEL / 2) / n - 1)

    p_value = float(min(1, 2 * above, 2 * below))
    return Measure(f"mean square of {name}", n, 1, total / n, p_value, tolerance)


def dkw_gap(n: int, chance: float) -> float:
    return math.sqrt(math.log(2 / chance) / (2 * n))


def distribution(name: str, n: int, gap: float) -> Measure:
    """The Dvoretzky–Kiefer–Wolfowitz test, given the widest gap from the exact distribution."""
    p_value = min(2 * math.exp(-2 * n * max(gap - GRAIN, 0) ** 2), 1)
    what = f"gap from the distribution of {name}"
    return Measure(what, n, 0, gap, p_value, lambda: dkw_gap(n, LEVEL) + GRAIN)


def uniformity(name: str, values: Array) -> Measure:
    n = values.size
    excess = np.arange(1, n + 1) / n - np.sort(values, axis=None).clip(0, 1)
    return distribution(name, n, float(max(excess.max(), 1 / n - excess.min())))


def two_sample_gap(n: int) -> float:
    return math.sqrt(math.log(math.e / LEVEL) / n)


def likeness(name: str, values: Array, others: Array) -> Measure:
    """The two-sample form for equal sizes, whose constant is e (Wei and Dudley, 2012)."""
    n, one, other = len(values), np.sort(values), np.sort(others)

    def lead(a: Array, b: Array) -> float:
        # Values that differ only by rounding count as equal, or each atom would show as a gap.
        reached = np.searchsorted(b, a + 1e-4 * (1 + np.abs(a)), side="right")
        return float((np.arange(1, n + 1) - reached).max() / n)

    gap = max(lead(one, other), lead(other, one), 0.0)
    p_value = min(math.e * math.exp(-n * max(gap - 16 * GRAIN, 0) ** 2), 1)
    what = f"gap from the reference's distribution of {name}"
    return Measure(what, n, 0, gap, p_value, lambda: two_sample_gap(n) + 16 * GRAIN)


def detectable_gap(n: int, two_samples: bool) -> float:
    """A gap between cumulative distributions this wide is missed less often than MISS_RATE."""
    if two_samples:
        return min(two_sample_gap(n) + 16 * GRAIN + 2 * dkw_gap(n, MISS_RATE / 2), 1)
    return min(dkw_gap(n, LEVEL) + GRAIN + dkw_gap(n, MISS_RATE), 1)


def independence(pair: str, a: Array, b: Array) -> Iterator[Measure]:
    """Four events of known chance, if `a` is uniform and independent of `b`."""
    yield share(f"{pair} on the same side of the middle", (a < 0.5) == (b < 0.5), 0.5)
    outer_a, outer_b = np.abs(a - 0.5) > 0.25, np.abs(b - 0.5) > 0.25
    yield share(f"{pair} both central or both not", outer_a == outer_b, 0.5)
    yield share(f"{pair} nearly equal", (a - b + 0.01) % 1 < 0.02, 0.02)
    yield share(f"{pair} nearly opposite", (a + b + 0.01) % 1 < 0.02, 0.02)


def spread(name: str, values: Array, edge: float) -> Iterator[Measure]:
    yield uniformity(name, values)
    yield share(f"{name} in the lower half of the range", values < 0.5, 0.5)
    yield share(f"{name} in the lowest {edge:.2%} of the range", values < edge, edge)
    yield share(f"{name} in the highest {edge:.2%} of the range", values > 1 - edge, edge)


def repeats(rows: Array) -> NDArray[np.bool_]:
    return np.arange(len(rows)) >= len(np.unique(rows, axis=0))


def uniform_rows(names: Sequence[str], rows: Array, lags: Sequence[int]) -> Iterator[Measure]:
    """Tests that all the numbers in `rows` are independent and uniform on [0, 1]."""
    n, columns = len(rows), dict(zip(names, rows.T, strict=True))
    yield share("values out of range", ~(np.abs(rows - 0.5) <= 0.5 + 1e-6), 0)
    yield from spread("all values", rows, 0.0008)
    for outer in (0.005, 0.03, 0.5):
        beyond = np.abs(rows - 0.5) > (1 - outer) / 2
        yield share(f"all values in the outer {outer:.1%} of the range", beyond, outer)
    for k in range(16):
        yield share(f"all values in sixteenth {k + 1} of the range", rows * 16 // 1 == k, 1 / 16)
    yield share("rows that repeat an earlier row", repeats(rows), n / FEWEST_STATES, at_most=True)
    for name, values in columns.items():
        yield from spread(name, values, 0.003)
        first = values[:2000]
        yield share(f"{name} that repeat", repeats(first), 2 * len(first) / FEWEST_VALUES, True)
    for one, other in itertools.combinations(names, 2):
        yield from independence(f"{one} and {other}", columns[one], columns[other])
    for lag, one, other in itertools.product(lags, names, names):
        pair = f"{one} and the {other} of {lag} before"
        yield from independence(pair, columns[one][lag:], columns[other][:-lag])
