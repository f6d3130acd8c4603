"""What follows from the points that a climb reports, and the scores that they were given."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlref.conformance.subjects.cartpole.scripted_episodes import played_out, scripted_lengths
from rlref.conformance.subjects.searches.annealing.error_bounds import (
    alpha_tolerance,
    annealing_clauses,
    metropolis_clauses,
    theta_tolerance,
)
from rlref.conformance.subjects.searches.annealing.model import Climb, Settings
from rlref.conformance.subjects.searches.own_generator import (
    ORIGIN,
    as_rows,
    even_step,
    miscounted,
    played_the_winners,
)
from rlref.conformance.subjects.shared.claims import Breach, near
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import EpisodeCounter, Miscount
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.annealing import Iteration
from rlref.core.notation import Array


def bests(model: Model, given: Record, rows: Array) -> list[Iteration]:
    """The best point and α after each candidate, which no draw has a say in."""
    climb, settings = model.part(Climb), Settings.of(given)
    iterations = [climb.begin(rows[0], given.scores[0], settings)]
    for candidate, score in zip(rows[1:], given.scores[1:], strict=False):
        iterations.append(climb.consider(iterations[-1], candidate, score, settings))
    return iterations


class Move(NamedTuple):
    """Which of the points scored so far candidate k may have been drawn around."""

    k: int
    allowed: set[int]  # by the rules
    fitting: set[int]  # by the rules, and near enough to it
    distance: float  # to the nearest that is allowed, in the coordinate that is farthest
    reach: float  # α/2


def moves(model: Model, given: Record, rows: Array, tolerance: float) -> Iterator[Move]:
    """Follow every walk that the rules allow. At temperature 0 there is only one."""
    temperature, allowed = getattr(given, "temperature", 0), {0}
    for k, (last, new) in enumerate(itertools.pairwise(bests(model, given, rows)), 1):
        reach = last.alpha / 2
        distances = {i: float(np.abs(rows[k] - rows[i]).max()) for i in allowed}
        slack = tolerance + 4 * FLOAT32.eps * reach  # a draw may be a float32
        fitting = {i for i in allowed if distances[i] <= reach + slack}
        yield Move(k, allowed, fitting, min(distances.values(), default=np.inf), reach)
        gains = {i: given.scores[k] - given.scores[i] for i in fitting}
        if temperature > 0:
            allowed = {k} | {i for i, gain in gains.items() if gain < 0}
        elif not hasattr(given, "temperature"):
            allowed = {k} if new.accepted else fitting
        else:
            allowed = {k if gain > 0 else i for i, gain in gains.items()}
        temperature *= getattr(given, "cooling", 0)


def climb_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    """For the annealed search and for the Metropolis search."""
    attribution = metropolis_clauses if hasattr(given, "temperature") else annealing_clauses
    walking, best_theta, best_score, alpha = attribution(given)
    rows = as_rows(answer, given.n_params, given.n_iter + 1)
    if rows is None:
        yield from miscounted(walking, answer, given.n_params, given.n_iter + 1)
        return
    tolerance = theta_tolerance(given, answer.candidates, oracle.precision)
    yield from near(walking, "the first point scored", rows[0], np.zeros(given.n_params))
    for move in moves(oracle.model, given, rows, tolerance):
        if not move.fitting:
            centres = " or ".join(map(str, sorted(move.allowed)))
            what = f"distance of candidate {move.k} from point {centres}"
            expected = f"at most alpha/2 = {move.reach:.6g}"
            yield Breach(walking, what, expected, f"{move.distance:.6g}", tolerance)
    last = bests(oracle.model, given, rows)[-1]
    yield from near(best_score, "best_score", answer.best_score, last.best_score)
    yield from near(best_theta, "best_theta", answer.best_theta, last.best_theta, tolerance)
    allowed = alpha_tolerance(given, last.alpha, oracle.precision)
    yield from near(alpha, "alpha", answer.alpha, last.alpha, allowed)


def reach_claims(clause: str, given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    """θ cannot get farther than if every candidate were accepted."""
    is_hot = getattr(given, "temperature", 0) > 0
    shrinking = 1.0 if is_hot else given.decay
    reach = sum(given.alpha / 2 * shrinking**k for k in range(given.n_iter))
    yield from near(clause, "theta", answer.theta, ORIGIN, reach * (1 + 1000 * FLOAT32.eps))


def climb_episodes(given: Record) -> int:
    return int((given.n_iter + 1) * given.n_eval_episodes)


def climb_step_claims(
    clause: str, given: Record, answer: Record, oracle: Oracle
) -> Iterator[Breach]:
    yield from played_out(clause, climb_episodes(given), given, answer)
    size = given.n_eval_episodes
    totals = scripted_lengths(given, climb_episodes(given)).reshape(-1, size).sum(axis=1)
    first = size * int(totals.argmax())
    yield from played_the_winners(clause, range(first, first + size), given, answer, oracle)


def climb_miscounts(cold: tuple[float, ...], counter: EpisodeCounter) -> Iterator[Miscount]:
    """`cold` is the heat that the search takes, if it takes any."""
    # For n_iter of 1, 2 and 3: what one more evaluation episode adds, which is one a point scored.
    scored = [
        even_step(*(counter.episodes(n_iter, n, 1, 0.9, *cold) for n in (2, 3, 4)))
        for n_iter in (1, 2, 3)
    ]
    each_iteration = even_step(*scored)
    at_the_start = scored[0] - each_iteration
    if counter.uses_gymnasium and each_iteration != 1:
        yield Miscount("episodes an iteration, for each of n_eval_episodes", 1, each_iteration)
    elif each_iteration == 0 < at_the_start:
        yield Miscount("fresh starts an iteration, for each of n_eval_episodes", 1, 0)
    elif 0 <= at_the_start < each_iteration:
        what = "scorings of the start, against those in an iteration"
        yield Miscount(what, 1, at_the_start / each_iteration)
