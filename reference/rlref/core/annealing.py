"""Annealed search: hill climbing whose step shrinks with each success."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlref.core.episode import Env
from rlref.core.notation import Array
from rlref.core.policy import Scorer, policy_scorer
from rlref.core.randomness import Draws


class Iteration(NamedTuple):
    """What one iteration tried, and where the search stands after it."""

    candidate: Array
    score: float
    accepted: bool
    best_theta: Array
    best_score: float
    alpha: float


def perturbation(n_params: int, alpha: float, rng: Draws) -> Array:
    """Uniform noise of width α, centred on zero, with one draw for each coordinate (ANN-2)."""
    return np.array([(rng.random() - 0.5) * alpha for _ in range(n_params)])


def annealed_search(
    evaluate: Scorer,
    n_params: int,
    rng: Draws,
    n_iter: int = 80,
    alpha: float = 1.0,
    decay: float = 0.9,
) -> Iterator[Iteration]:
    """Yield the start, then each of `n_iter` iterations (ANN-5)."""
    best_theta = np.zeros(n_params)
    best_score = evaluate(best_theta)  # the start is scored like any candidate (ANN-1)
    yield Iteration(best_theta, best_score, False, best_theta, best_score, alpha)

    for _ in range(n_iter):
        candidate = best_theta + perturbation(n_params, alpha, rng)
        score = evaluate(candidate)
        accepted = score > best_score  # a tie is rejected (ANN-3)
        if accepted:
            best_theta = candidate
            best_score = score
            alpha *= decay  # and at no other time (ANN-4)
        yield Iteration(candidate, score, accepted, best_theta, best_score, alpha)


def simulated_annealing(
    env: Env,
    n_params: int,
    rng: Draws,
    n_iter: int = 80,
    n_eval_episodes: int = 10,
    alpha: float = 1.0,
    decay: float = 0.9,
) -> Array:
    """The best linear policy that the annealed search finds on an environment (ANN-6)."""
    evaluate = policy_scorer(env, rng, n_eval_episodes)
    *_, last = annealed_search(evaluate, n_params, rng, n_iter, alpha, decay)
    return last.best_theta
