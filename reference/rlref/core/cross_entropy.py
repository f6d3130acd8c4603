"""The cross-entropy method: sample a population, keep the best, refit a Gaussian to them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlref.core.episode import Env
from rlref.core.notation import Array
from rlref.core.policy import Scorer, policy_scorer
from rlref.core.randomness import Draws


class Generation(NamedTuple):
    """What one iteration tried, and the Gaussian that was fitted to the best of it."""

    candidates: Array
    scores: Array
    mean: Array
    deviation: Array


def standard_normal(rng: Draws) -> float:
    """A normal value from two draws, by the cosine half of the Box–Muller transform (CEM-1)."""
    radius = math.sqrt(-2 * math.log(1 - rng.random()))
    return radius * math.cos(2 * math.pi * rng.random())


def extra_variance(t: int, extra_deviation: float, extra_iterations: float) -> float:
    """Noise that keeps the Gaussian from collapsing early, and fades to nothing (CEM-5)."""
    return extra_deviation * extra_deviation * max(1 - t / extra_iterations, 0.0)


def sample_population(
    mean: Array, deviation: Array, extra: float, population: int, rng: Draws
) -> Array:
    """One candidate after another, one coordinate after another (CEM-2)."""
    spread = np.sqrt(deviation * deviation + extra)
    candidates = np.empty((population, len(mean)))
    for k in range(population):
        for i in range(len(mean)):
            candidates[k, i] = mean[i] + spread[i] * standard_normal(rng)
    return candidates


def select_elites(candidates: Array, scores: Array, n_elite: int) -> Array:
    """The best first. The sort is stable, so a tie goes to the one drawn earlier (CEM-3)."""
    return candidates[np.argsort(-scores, kind="mergesort")[:n_elite]]


def refit(elites: Array) -> tuple[Array, Array]:
    """The elites' mean and deviation, with divisor n, summed from the best down (CEM-4)."""
    total = np.zeros(elites.shape[1])
    for elite in elites:
        total += elite
    mean = total / len(elites)

    squares = np.zeros(elites.shape[1])
    for elite in elites:
        squares += (elite - mean) * (elite - mean)
    return mean, np.sqrt(squares / len(elites))


def cross_entropy_search(
    evaluate: Scorer,
    n_params: int,
    rng: Draws,
    n_iter: int = 50,
    population: int = 200,
    n_elite: int = 40,
    deviation: float = 1.0,
    extra_deviation: float = 0.5,
    extra_iterations: float = 25.0,
) -> Iterator[Generation]:
    """Yield the starting Gaussian, which has no candidates, then each of `n_iter` generations."""
    mean = np.zeros(n_params)
    sigma = np.full(n_params, deviation)
    yield Generation(np.empty((0, n_params)), np.empty(0), mean, sigma)

    for t in range(n_iter):
        extra = extra_variance(t, extra_deviation, extra_iterations)
        candidates = sample_population(mean, sigma, extra, population, rng)
        scores = np.array([evaluate(candidate) for candidate in candidates])
        elites = select_elites(candidates, scores, n_elite)
        mean, sigma = refit(elites)
        yield Generation(candidates, scores, mean, sigma)


def cross_entropy_method(
    env: Env,
    n_params: int,
    rng: Draws,
    n_iter: int = 50,
    population: int = 200,
    n_elite: int = 40,
    deviation: float = 1.0,
    extra_deviation: float = 0.5,
    extra_iterations: float = 25.0,
) -> Array:
    """The final mean, as a linear policy, with each candidate scored on one episode (CEM-6)."""
    evaluate = policy_scorer(env, rng, n_episodes=1)
    *_, last = cross_entropy_search(
        evaluate,
        n_params,
        rng,
        n_iter,
        population,
        n_elite,
        deviation,
        extra_deviation,
        extra_iterations,
    )
    return last.mean
