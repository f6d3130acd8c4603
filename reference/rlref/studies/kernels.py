"""One whole run of each method, compiled: the core's steps, with idle work left out.

Each returns the run's figures, in the order of its method's columns, and its learning curve.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from rlref.core.annealing import perturbation
from rlref.core.cartpole import TIME_LIMIT, cartpole_reset
from rlref.core.cross_entropy import extra_variance, refit, sample_population, select_elites
from rlref.core.metropolis import metropolis_accepts
from rlref.core.notation import LEFT, RIGHT, Array
from rlref.core.reinforce_on_corridor import reinforce_corridor
from rlref.studies.compiling import helper, kernel
from rlref.studies.lanes import play, play_all
from rlref.studies.learners import learn_side_by_side
from rlref.studies.methods import FRESH_EPISODES, SIDE_BY_SIDE

Run = tuple[Array, Array]
Rngs = tuple[Generator, ...]


@helper
def draw_starts(n: int, rng: Generator) -> Array:
    starts = np.empty((n, 4))
    for k in range(n):
        starts[k, 0], starts[k, 1], starts[k, 2], starts[k, 3] = cartpole_reset(rng)
    return starts


@kernel
def judged(theta: Array, rng: Generator) -> Array:
    lengths = play_all(theta.reshape(1, 4), draw_starts(FRESH_EPISODES, rng))
    return np.append(lengths.sum() / FRESH_EPISODES, theta)


@helper
def scores_of(thetas: Array, n_episodes: int, rngs: Rngs, to_beat: Array) -> Array:
    """Each run's mean length; or, once that is sure not to exceed `to_beat`, one that does not."""
    starts = np.empty((n_episodes, len(thetas), 4))
    for i in range(len(thetas)):
        starts[:, i] = draw_starts(n_episodes, rngs[i])
    allowances = np.rint(n_episodes * (TIME_LIMIT - to_beat)).astype(np.int64)
    lengths = play(thetas, starts.reshape(-1, 4), allowances).reshape(n_episodes, -1)
    return lengths.sum(axis=0) / n_episodes  # type: ignore[no-any-return]


@kernel
def corridor_run(
    rng: Generator,
    n_episodes: int,
    alpha_theta: float,
    alpha_w: float,
    init_p_right: float,
    max_steps: int,
) -> Run:
    totals, p = reinforce_corridor(n_episodes, alpha_theta, rng, alpha_w, init_p_right, max_steps)
    return np.array([p[-1], totals.sum() / n_episodes]), totals


@kernel
def search_side_by_side(
    rngs: Rngs,
    n_runs: int,
    n_iter: int,
    n_episodes: int,
    alpha: float,
    decay: float,
    temperature: float,
    cooling: float,
    wanders: bool,
) -> tuple[list[Array], Array]:
    """The Metropolis search, which covers temperature 0; or, if it never wanders, random search."""
    current, best_thetas = np.zeros((n_runs, 4)), np.zeros((n_runs, 4))
    alphas, best_scores = np.full(n_runs, alpha), np.empty((n_runs, n_iter + 1))
    best_scores[:, 0] = current_scores = scores_of(current, n_episodes, rngs, np.zeros(n_runs))
    for k in range(n_iter):
        candidates, to_beat = np.empty((n_runs, 4)), best_scores[:, k].copy()
        for i in range(n_runs):
            noise = perturbation(4, alphas[i], rngs[i])
            for j in range(4):
                candidates[i, j] = current[i, j] + noise[j]
            if wanders and to_beat[i] < TIME_LIMIT:  # a perfect score has settled the outcome
                to_beat[i] = 0 if temperature > 0 else current_scores[i]  # heat weighs each loss
        scores = scores_of(candidates, n_episodes, rngs, to_beat)
        for i in range(n_runs):
            best_scores[i, k + 1] = max(scores[i], best_scores[i, k])
            if scores[i] > best_scores[i, k]:
                best_thetas[i] = candidates[i]
                alphas[i] *= decay
            if wanders and metropolis_accepts(scores[i] - current_scores[i], temperature, rngs[i]):
                current[i], current_scores[i] = candidates[i], scores[i]
        temperature *= cooling
    figures = [
        np.append(judged(best_thetas[i], rngs[i]), best_scores[i, -1]) for i in range(n_runs)
    ]
    return figures, best_scores


@kernel
def cem_run(
    rng: Generator,
    n_iter: int,
    population: int,
    n_elite: int,
    deviation: float,
    extra_deviation: float,
    extra_iterations: float,
) -> Run:
    mean, fitted, curve = np.zeros(4), np.full(4, deviation), np.empty(n_iter)
    for t in range(n_iter):
        extra = extra_variance(t, extra_deviation, extra_iterations)
        candidates = sample_population(mean, fitted, extra, population, rng)
        starts, scores = draw_starts(population, rng), np.zeros(population)
        # Ties go to the earlier candidate, so after n_elite perfect scores the rest cannot matter.
        played, lacking = 0, n_elite
        while lacking > 0 and played < population:
            batch = slice(played, min(played + ((lacking + 7) & ~7), population))
            scores[batch] = play_all(candidates[batch], starts[batch])
            played, lacking = batch.stop, lacking - (scores[batch] == TIME_LIMIT).sum()
        mean, fitted = refit(select_elites(candidates, scores, n_elite))
        curve[t] = np.sort(scores)[-n_elite:].sum() / n_elite
    return judged(mean, rng), curve


def side_by_side(learn: Callable[..., Any], rngs: Sequence[Generator], *parameters: Any) -> Any:
    """Each run's generator and results. Compiled code takes generators as a tuple of one size."""
    for first in range(0, len(rngs), SIDE_BY_SIDE):
        some = rngs[first : first + SIDE_BY_SIDE]
        padded = (*some, *[some[0]] * (SIDE_BY_SIDE - len(some)))
        yield from zip(some, *learn(padded, len(some), *parameters), strict=True)


def search_runs(rngs: Sequence[Generator], *parameters: Any) -> Iterator[Run]:
    for _, figures, curve in side_by_side(search_side_by_side, rngs, *parameters):
        yield figures, curve


def reinforce_runs(rngs: Sequence[Generator], *parameters: Any) -> Iterator[Run]:
    for rng, curve, theta in side_by_side(learn_side_by_side, rngs, *parameters):
        yield judged(theta[RIGHT] - theta[LEFT], rng), curve


RUNS: dict[str, Callable[..., Iterator[Run]]] = {
    "corridor": lambda rngs, *parameters: (corridor_run(rng, *parameters) for rng in rngs),
    "annealing": lambda rngs, *parameters: search_runs(rngs, *parameters, True),
    "random": lambda rngs, *parameters: search_runs(rngs, *parameters, 1.0, 1.0, 0.0, 1.0, False),
    "cem": lambda rngs, *parameters: (cem_run(rng, *parameters) for rng in rngs),
    "reinforce": reinforce_runs,
}
