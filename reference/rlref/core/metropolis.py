"""Simulated annealing proper: a walk that may accept a worse candidate while it is hot."""

import math
from collections.abc import Iterator

import numpy as np

from rlref.core.annealing import Iteration, perturbation
from rlref.core.episode import Env
from rlref.core.notation import Array
from rlref.core.policy import Scorer, policy_scorer
from rlref.core.randomness import Draws


def metropolis_accepts(gain: float, temperature: float, rng: Draws) -> bool:
    """A gain always; a loss with chance exp(gain / T). While T > 0 it takes one draw (MET-1)."""
    if temperature == 0:
        return gain > 0
    u = rng.random()
    return gain > 0 or u < math.exp(gain / temperature)


def metropolis_search(
    evaluate: Scorer,
    n_params: int,
    rng: Draws,
    n_iter: int = 80,
    alpha: float = 1.0,
    decay: float = 0.9,
    temperature: float = 10.0,
    cooling: float = 0.95,
) -> Iterator[Iteration]:
    """Yield the start, then each iteration. At temperature 0 this is `annealed_search`."""
    best_theta = current = np.zeros(n_params)
    best_score = current_score = evaluate(current)
    yield Iteration(current, current_score, False, best_theta, best_score, alpha)

    for _ in range(n_iter):
        # The walk goes on from where it is; only a new best shrinks α (MET-3).
        candidate = current + perturbation(n_params, alpha, rng)
        score = evaluate(candidate)
        if score > best_score:
            best_theta = candidate
            best_score = score
            alpha *= decay
        accepted = metropolis_accepts(score - current_score, temperature, rng)
        if accepted:
            current = candidate
            current_score = score
        temperature *= cooling  # after every iteration (MET-2)
        yield Iteration(candidate, score, accepted, best_theta, best_score, alpha)


def metropolis_annealing(
    env: Env,
    n_params: int,
    rng: Draws,
    n_iter: int = 80,
    n_eval_episodes: int = 10,
    alpha: float = 1.0,
    decay: float = 0.9,
    temperature: float = 10.0,
    cooling: float = 0.95,
) -> Array:
    """The best linear policy that the Metropolis search visits on an environment (MET-4)."""
    evaluate = policy_scorer(env, rng, n_eval_episodes)
    *_, last = metropolis_search(
        evaluate, n_params, rng, n_iter, alpha, decay, temperature, cooling
    )
    return last.best_theta
