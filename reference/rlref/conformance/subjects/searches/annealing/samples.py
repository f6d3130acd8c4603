"""Samples of a climb's own draws, each at parameters that magnify one clause."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from rlref.conformance.subjects.searches.annealing.claims import moves
from rlref.conformance.subjects.searches.annealing.error_bounds import theta_tolerance
from rlref.conformance.subjects.searches.own_generator import as_rows
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.samples import ORDINALS, Numbers, Sampling, thirds
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import (
    Measure,
    calibration,
    independence,
    spread,
    uniform_rows,
    uniformity,
)
from rlref.core.notation import Array

# With this many parameters, a candidate lies within reach of two centres less often than GRAIN.
WIDE = 36
MOVE = ("accepted", "chance", "iteration", "below the best", "first", "last")


def perturbations() -> Sampling:
    """Every candidate is rejected, so each is the noise itself."""

    def noise(given: Record, answer: Record) -> Numbers:
        return tuple(answer.candidates[4:])

    def measures(rows: Array) -> Iterator[Measure]:
        return uniform_rows(ORDINALS, rows / 2 + 0.5, [1])

    inputs = 4, 400, 2, 0.5, (1, *[0] * 400)
    return Sampling("perturbations", "RAND-2", inputs, 40, ORDINALS, noise, measures, 4 * 400)


def walk_numbers(model: Model, given: Record, answer: Record) -> Numbers:
    """A row for each candidate but the last, whose successor shows whether it was accepted."""
    rows = as_rows(answer, given.n_params, given.n_iter + 1)
    if rows is None:
        return ()
    steps = list(
        moves(model, given, rows, theta_tolerance(given, rows.flat, FLOAT32) / given.n_iter)
    )
    if not all(move.fitting for move in steps):
        return ()
    numbers = []
    for move, following in itertools.pairwise(steps):
        k, centre = move.k, max(move.fitting)
        temperature = getattr(given, "temperature", 0) * getattr(given, "cooling", 1) ** (k - 1)
        gain = given.scores[k] - given.scores[centre]
        chance = np.exp(min(gain, 0) / temperature) if temperature else float(gain > 0)
        is_below = given.scores[centre] < max(given.scores[:k])
        noise = (rows[k] - rows[centre]) / (2 * move.reach) + 0.5
        numbers += [k in following.fitting, chance, k, is_below, noise[0], noise[-1]]
    return numbers


def walk_measures(rows: Array) -> Iterator[Measure]:
    accepted, chances, iterations, is_below, first, last = rows.T
    yield from spread("the noise, in steps of alpha", rows[:, -2:], 0.01)
    yield from independence("a candidate's first and last noise", first, last)
    yield from independence("the noise of a candidate and of the next", first[1:], first[:-1])
    groups = thirds(iterations)
    for name, chosen in groups.items():
        yield uniformity(f"the noise {name}", rows[chosen, -2:])
    groups |= {
        "in all": chances >= 0,
        "at a chance under 20%": chances < 0.2,
        "at a chance over 60%": chances > 0.6,
        "from below the best point": is_below == 1,
        "from the best point": is_below == 0,
    }
    for name, chosen in groups.items():
        losses = chosen & (chances > 0) & (chances < 1)
        if losses.any():
            yield calibration(f"losses accepted {name}", accepted[losses] == 1, chances[losses])


def walks(model: Model, inputs: tuple[Any, ...], n: int) -> Sampling:
    _, n_iter, *_ = inputs
    numbers, size = partial(walk_numbers, model), len(MOVE) * (n_iter - 1)
    return Sampling("moves of a search", "RAND-2", inputs, n, MOVE, numbers, walk_measures, size)


def sawtooth(n_iter: int, temperature: float, cooling: float) -> tuple[Any, ...]:
    """Every other candidate loses three quarters of the temperature, and the next makes it up."""
    losses = (0.75 * temperature * cooling ** (k - 1) * (k % 2) for k in range(n_iter + 1))
    scores = tuple(FLOAT32.round(-loss) + 0.0 for loss in losses)
    return WIDE, n_iter, 2, 1, temperature, cooling, scores
