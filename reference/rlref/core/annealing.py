"""Annealed search: hill climbing whose step shrinks with each success."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlref.core.arguments import Array, count, finite, fraction, non_negative
from rlref.core.policy import Scorer, policy_scorer
from rlref.core.randomness import Draws, Randomness, as_draws


class Iteration(NamedTuple):
    """What one iteration tried, and where the search stands after it."""

    candidate: Array
    score: float
    accepted: bool
    best_theta: Array
    best_score: float
    alpha: float


def begin(theta: Array, score: float, alpha: float) -> Iteration:
    """The start is the first best, and is scored like any candidate (ANN-1)."""
    return Iteration(theta, finite("score", score), False, theta, score, alpha)


def perturb(theta: Array, alpha: float, draws: Draws) -> Array:
    """θ plus uniform noise of width α, centred on zero (ANN-2)."""
    return np.array([weight + (draws.random() - 0.5) * alpha for weight in theta])


def consider(last: Iteration, candidate: Array, score: float, decay: float) -> Iteration:
    """Only a strictly higher score is accepted (ANN-3), and only that shrinks α (ANN-4)."""
    if finite("score", score) > last.best_score:
        return Iteration(candidate, score, True, candidate, score, last.alpha * decay)
    return Iteration(candidate, score, False, last.best_theta, last.best_score, last.alpha)


def annealed_search(
    score: Scorer,
    n_params: int,
    n_iter: int = 80,
    alpha: float = 1.0,
    decay: float = 0.9,
    rng: Randomness = None,
) -> Iterator[Iteration]:
    """Yield the start at θ = 0, then each of `n_iter` iterations (ANN-5)."""
    n_params, n_iter = count("n_params", n_params, 1), count("n_iter", n_iter)
    alpha, decay = non_negative("alpha", alpha), fraction("decay", decay)
    draws = as_draws(rng)

    start = np.zeros(n_params)
    last = begin(start, score(start), alpha)
    yield last
    for _ in range(n_iter):
        candidate = perturb(last.best_theta, last.alpha, draws)
        last = consider(last, candidate, score(candidate), decay)
        yield last


def simulated_annealing(
    env_name: str,
    n_params: int,
    n_iter: int = 80,
    n_eval_episodes: int = 10,
    alpha: float = 1.0,
    decay: float = 0.9,
    rng: Randomness = None,
) -> Array:
    """The best linear policy that the annealed search finds on an environment (ANN-6)."""
    draws = as_draws(rng)
    with policy_scorer(env_name, n_params, n_eval_episodes, draws) as score:
        *_, last = annealed_search(score, n_params, n_iter, alpha, decay, draws)
    return last.best_theta
