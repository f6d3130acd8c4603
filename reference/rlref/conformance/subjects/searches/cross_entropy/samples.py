"""Samples of a port's own normal values, alone and behind the candidates of a search."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy

from rlref.conformance.subjects.searches.cross_entropy.claims import OF_THE_REFIT, fits
from rlref.conformance.subjects.searches.cross_entropy.model import CrossEntropy
from rlref.conformance.subjects.searches.own_generator import as_rows
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.samples import ORDINALS, Numbers, Sampling, thirds
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import (
    Measure,
    independence,
    mean_square,
    spread,
    uniform_rows,
    uniformity,
)
from rlref.core.notation import Array

NORMAL_COLUMNS = ("iteration", "candidate", "first", "second")


def normal_pairs() -> Sampling:
    def value(given: Record, answer: Record) -> Numbers:
        return [answer.z]

    def measures(rows: Array) -> Iterator[Measure]:
        return uniform_rows(ORDINALS[:2], scipy.special.ndtr(rows), [1])

    return Sampling("pairs of normal values", "RAND-2", (), 12000, ORDINALS[:2], value, measures, 1)


def normal_numbers(model: Model, given: Record, answer: Record) -> Numbers:
    """A row for each candidate: the normal values that it must have been made from."""
    rows = as_rows(answer, 2, given.n_iter * given.population)
    if rows is None:
        return ()
    search, generations = (
        CrossEntropy(model, given),
        rows.reshape(given.n_iter, given.population, 2),
    )
    *earlier, _ = fits(search, generations, FLOAT64)
    numbers = []
    for t, (candidates, fit) in enumerate(zip(generations, earlier, strict=True)):
        with np.errstate(all="ignore"):
            normals = ((candidates - fit.mean) / search.spread(t, fit.deviation)).clip(-7, 7)
        numbers += [number for k, pair in enumerate(normals.tolist()) for number in (t, k, *pair)]
    return numbers


def normal_measures(rows: Array) -> Iterator[Measure]:
    iterations, candidates, normals = rows[:, 0], rows[:, 1], rows[:, 2:]
    population, places = int(candidates.max()) + 1, scipy.special.ndtr(normals)
    groups = {f"iteration {t:.0f}": iterations == t for t in np.unique(iterations)}
    if len(groups) > 8:
        groups = {f"the iterations {name}": each for name, each in thirds(iterations).items()}
    groups |= {"first candidates": candidates == 0, "last candidates": candidates == population - 1}
    for name, chosen in groups.items():
        yield mean_square(f"the normal values behind {name}", normals[chosen])
        yield uniformity(f"the normal values behind {name}", places[chosen])
    yield from spread("the normal values, by their CDF", places, 0.005)
    yield from independence("a candidate's two normal values", *places.T)
    for lag in 1, population // 2, population:
        pair = f"the normal values of candidates {lag} apart"
        yield from independence(pair, places[lag:, 0], places[:-lag, 0])


def generation_samples(model: Model, n_iter: int, gaussian: tuple[float, ...], n: int) -> Sampling:
    scores = tuple(k * 7 % 11 + k % 8 / 8 for k in range(8 * n_iter))
    inputs: tuple[Any, ...] = (2, n_iter, 8, 5, *gaussian, scores)
    numbers, size = partial(normal_numbers, model), len(NORMAL_COLUMNS) * 8 * n_iter
    name = "candidates of the cross-entropy method"
    return Sampling(
        name,
        "RAND-2",
        inputs,
        n,
        NORMAL_COLUMNS,
        numbers,
        normal_measures,
        size,
        follows=OF_THE_REFIT,
    )
