"""The samples that stand in for a tape, each at parameters that magnify one clause."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import special

from rlref.conformance.evidence.own_generator.sampling import (
    RUNS,
    Numbers,
    Sampling,
    learned,
    searched,
)
from rlref.conformance.evidence.own_generator.searches import as_rows, fits, moves, spread_of
from rlref.conformance.subjects import OPERATIONS
from rlref.conformance.subjects.searches.annealing.operations import theta_tolerance
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Record
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64
from rlref.conformance.subjects.shared.statistics import (
    Measure,
    calibration,
    independence,
    mean_square,
    share,
    spread,
    uniformity,
)
from rlref.core.arguments import Array
from rlref.core.softmax import softmax_prob_right

# With this many parameters, a candidate lies within reach of two centres less often than GRAIN.
WIDE = 36
MOVE = ("accepted", "chance", "iteration", "below the best", "first", "last")
NORMAL = ("iteration", "candidate", "first", "second")


def as_given(operation: str, inputs: Sequence[Any]) -> Record:
    names = (field.name for field in OPERATIONS[operation].request)
    return Record(**dict(zip(names, inputs, strict=False)))


def walk_numbers(given: Record, answer: Values) -> Numbers:
    """A row for each candidate but the last, whose successor shows whether it was accepted."""
    rows = as_rows(Record(**answer), given.n_params, given.n_iter + 1)
    if rows is None:
        return ()
    steps = list(moves(given, rows, theta_tolerance(given, rows.flat, FLOAT32) / given.n_iter))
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


def thirds(iterations: Array) -> dict[str, Any]:
    place = (iterations - iterations.min()) / (np.ptp(iterations) + 1)
    names = ("early", "in the middle", "late")
    return {name: place * 3 // 1 == i for i, name in enumerate(names)}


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


def walks(operation: str, inputs: tuple[Any, ...], n: int) -> Sampling:
    given = as_given(operation, inputs)
    numbers, size = partial(walk_numbers, given), len(MOVE) * (given.n_iter - 1)
    name = "moves of a search"
    return Sampling(name, "RAND-2", operation, inputs, n, MOVE, numbers, walk_measures, size)


def sawtooth(n_iter: int, temperature: float, cooling: float) -> tuple[Any, ...]:
    """Every other candidate loses three quarters of the temperature, and the next makes it up."""
    losses = (0.75 * temperature * cooling ** (k - 1) * (k % 2) for k in range(n_iter + 1))
    scores = tuple(FLOAT32.round(-loss) + 0.0 for loss in losses)
    return WIDE, n_iter, 2, 1, temperature, cooling, scores


def normal_numbers(given: Record, answer: Values) -> Numbers:
    """A row for each candidate: the normal values that it must have been made from."""
    rows = as_rows(Record(**answer), 2, given.n_iter * given.population)
    if rows is None:
        return ()
    generations, numbers = rows.reshape(given.n_iter, given.population, 2), []
    for t, (candidates, fit) in enumerate(
        zip(generations, fits(given, generations, FLOAT64), strict=False)
    ):
        with np.errstate(all="ignore"):
            normals = ((candidates - fit.mean) / spread_of(given, t, fit.deviation)).clip(-7, 7)
        numbers += [number for k, pair in enumerate(normals.tolist()) for number in (t, k, *pair)]
    return numbers


def normal_measures(rows: Array) -> Iterator[Measure]:
    iterations, candidates, normals = rows[:, 0], rows[:, 1], rows[:, 2:]
    population, places = int(candidates.max()) + 1, special.ndtr(normals)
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


def generations(n_iter: int, gaussian: tuple[float, ...], n: int) -> Sampling:
    scores = tuple(k * 7 % 11 + k % 8 / 8 for k in range(8 * n_iter))
    operation = "cross_entropy_search"
    inputs: tuple[Any, ...] = (2, n_iter, 8, 5, *gaussian, scores)
    numbers, size = partial(normal_numbers, as_given(operation, inputs)), 4 * 8 * n_iter
    name = "candidates of the cross-entropy method"
    return Sampling(name, "RAND-2", operation, inputs, n, NORMAL, numbers, normal_measures, size)


def lopsided(theta: tuple[float, float]) -> Sampling:
    def measures(rows: Array) -> Iterator[Measure]:
        yield share("actions that are right", rows == 1, softmax_prob_right(theta))

    actions = itemgetter("actions")
    name = "episodes at a lopsided policy"
    return Sampling(
        name, "RAND-2", "corridor_rollout", (theta, 3), 2000, ("1", "2", "3"), actions, measures
    )


def episode_numbers(answer: Values) -> Numbers:
    """A row for each episode but the first: π(right) before it, and its length."""
    pairs = zip(answer["p_right"], answer["totals"][1:], strict=False)
    return [number for p, total in pairs for number in (p, -total)]


def episode_measures(rows: Array) -> Iterator[Measure]:
    p, lengths = rows[:, 0].clip(0, 1), rows[:, 1]
    three, four = p * (1 - p) * p, (p * (1 - p)) ** 2
    for name, chosen in ("any", p >= 0), ("a low", p < 0.3), ("a high", p > 0.7):
        hits, chances = lengths[chosen] <= 4, (three + four)[chosen]
        yield calibration(f"episodes of up to 4 steps at {name} p_right", hits, chances)


def learning_episodes(init_p_right: float) -> Sampling:
    inputs, columns = (500, 2**-14, 0, init_p_right, 5), ("p_right", "length")
    operation, name = "reinforce_corridor", "episodes of a learner"
    return Sampling(
        name, "RAND-2", operation, inputs, 10, columns, episode_numbers, episode_measures, 998
    )


def scored(theta: tuple[float, ...], n_episodes: int, n: int) -> Sampling:
    inputs, columns = (theta, n_episodes), ("the score",)
    return Sampling(RUNS, "RAND-3", "evaluate_policy", inputs, n, columns, lambda a: (a["score"],))


def taught(inputs: tuple[float, ...], n: int) -> Sampling:
    def numbers(answer: Values) -> Numbers:
        right = answer["theta"][4:]
        return sum(answer["totals"]), *right, sum(map(abs, right))

    columns = ("the total reward", *(f"theta[{i}]" for i in range(4, 8)), "the size of theta")
    return Sampling(RUNS, "RAND-3", "reinforce_cartpole", inputs, n, columns, numbers)


HILLS = (20, 16, 12, 12, 10, 18, 2, 24, 23, 20, 8, 6, 22, 21, 26, 10, 25, 19, 15, 14, 28, 4, 27, 9)
STAND_INS = (
    walks("annealed_search", (2, 23, 2, 0.5, HILLS), 150),
    walks("metropolis_search", (WIDE, 23, 2, 0.75, 8, 1, HILLS), 100),
    walks("metropolis_search", sawtooth(10, 2**-4, 0.25), 120),
    walks("metropolis_search", sawtooth(300, 4, 127 / 128), 6),
    generations(5, (3, 2, 2.5), 250),
    generations(2, (0.25, 0, 25), 250),
    generations(60, (1, 1, 80), 25),
    lopsided((0, -5)),
    lopsided((0, 3)),
    learning_episodes(0.125),
    learning_episodes(0.875),
    learned((2, 2**-14, 2**-6, 2**-6, 100), 400),
    scored((-1, 1.5, 6, 2), 3, 120),  # it leaves the track
    scored((0, 0, 0, 0), 5, 400),  # it shows how the scores are combined
    scored((0, 0, 1, 0), 4, 250),
    scored((1, 1, 1, 1), 1, 150),  # it only just holds the pole, so the physics shows
    searched("simulated_annealing", (1, 1, 2, 0.5), 1500),  # ties are common
    searched("simulated_annealing", (4, 1, 2, 0), 300),
    searched("metropolis_annealing", (1, 1, 2, 0.5, 16, 0.5), 1500),
    searched("metropolis_annealing", (5, 1, 2, 0, 1024, 1), 2000),  # it wanders until it gains
    searched("metropolis_annealing", (4, 1, 2, 0, 0, 1), 300),
    searched("cross_entropy_method", (1, 6, 6, 4, 0, 25), 150),  # every candidate is kept
    searched("cross_entropy_method", (1, 4, 1, 0.25, 0, 25), 300),
    searched("cross_entropy_method", (3, 1, 1, 0, 4, 1.5), 500),  # only the extra noise moves it
    taught((1, 1, 0, 0.5), 600),
    taught((6, 1, 1, 0), 200),  # the baseline leaves nothing to learn after the first episode
    taught((1, 2**-4, 0.5, 1), 600),
    taught((3, 2**-6, 2**-4, 0.9375), 300),
)
