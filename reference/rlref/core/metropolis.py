"""Simulated annealing proper: a walk that may accept a worse candidate while it is hot."""

import math
from collections.abc import Iterator

import numpy as np

from rlref.core.annealing import Iteration, begin, consider, perturb
from rlref.core.arguments import Array, count, fraction, non_negative
from rlref.core.policy import Scorer, policy_scorer
from rlref.core.randomness import Draws, Randomness, as_draws


def metropolis_accepts(gain: float, temperature: float, draws: Draws) -> bool:
    """A gain always; a loss with chance exp(gain / T). While T > 0 it takes one draw (MET-1)."""
    if temperature == 0:
        return gain > 0
    u = draws.random()
    return gain > 0 or u < math.exp(gain / temperature)


def metropolis_search(
    score: Scorer,
    n_params: int,
    n_iter: int = 80,
    alpha: float = 1.0,
    decay: float = 0.9,
    temperature: float = 10.0,
    cooling: float = 0.95,
    rng: Randomness = None,
) -> Iterator[Iteration]:
    """Yield the start, then each iteration. At temperature 0 this is `annealed_search`."""
    n_params, n_iter = count("n_params", n_params, 1), count("n_iter", n_iter)
    alpha, decay = non_negative("alpha", alpha), fraction("decay", decay)
    temperature, cooling = non_negative("temperature", temperature), fraction("cooling", cooling)
    draws = as_draws(rng)

    current = np.zeros(n_params)
    last = begin(current, score(current), alpha)
    current_score = last.score
    yield last
    for _ in range(n_iter):
        # The walk goes on from where it is; the best and α are kept as before (MET-3).
        candidate = perturb(current, last.alpha, draws)
        last = consider(last, candidate, score(candidate), decay)
        accepted = metropolis_accepts(last.score - current_score, temperature, draws)
        if accepted:
            current, current_score = candidate, last.score
        temperature *= cooling  # after every iteration (MET-2)
        yield last._replace(accepted=accepted)


def metropolis_annealing(
    env_name: str,
    n_params: int,
    n_iter: int = 80,
    n_eval_episodes: int = 10,
    alpha: float = 1.0,
    decay: float = 0.9,
    temperature: float = 10.0,
    cooling: float = 0.95,
    rng: Randomness = None,
) -> Array:
    """The best linear policy that the Metropolis search visits on an environment (MET-4)."""
    draws = as_draws(rng)
    with policy_scorer(env_name, n_params, n_eval_episodes, draws) as score:
        *_, last = metropolis_search(
            score, n_params, n_iter, alpha, decay, temperature, cooling, draws
        )
    return last.best_theta
