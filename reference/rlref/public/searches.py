"""The annealed search, the Metropolis search and the cross-entropy method."""

from collections.abc import Iterator

from rlref.core import annealing, cross_entropy, metropolis
from rlref.core.annealing import Iteration
from rlref.core.cross_entropy import Generation
from rlref.core.notation import Array
from rlref.core.policy import Scorer
from rlref.public.arguments import (
    count,
    finite,
    fraction,
    non_negative,
    positive,
    refuse,
    require_no_overflow,
)
from rlref.public.environments import open_environment
from rlref.public.randomness import Randomness, as_draws


def checked_scorer(score: Scorer) -> Scorer:
    return lambda theta: finite("score", score(theta))


def annealed_search(
    score: Scorer,
    n_params: int,
    n_iter: int = 80,
    alpha: float = 1.0,
    decay: float = 0.9,
    rng: Randomness = None,
) -> Iterator[Iteration]:
    """Yield the start at θ = 0, then each of `n_iter` iterations."""
    return annealing.annealed_search(
        checked_scorer(score),
        count("n_params", n_params, 1),
        as_draws(rng),
        count("n_iter", n_iter),
        non_negative("alpha", alpha),
        fraction("decay", decay),
    )


def simulated_annealing(
    env_name: str,
    n_params: int,
    n_iter: int = 80,
    n_eval_episodes: int = 10,
    alpha: float = 1.0,
    decay: float = 0.9,
    rng: Randomness = None,
) -> Array:
    """The best linear policy that the annealed search finds on an environment."""
    with open_environment(env_name) as (env, n_observations):
        theta = annealing.simulated_annealing(
            env,
            observation_size(n_params, n_observations),
            as_draws(rng),
            count("n_iter", n_iter),
            count("n_eval_episodes", n_eval_episodes, 1),
            non_negative("alpha", alpha),
            fraction("decay", decay),
        )
    require_no_overflow(*theta)
    return theta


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
    return metropolis.metropolis_search(
        checked_scorer(score),
        count("n_params", n_params, 1),
        as_draws(rng),
        count("n_iter", n_iter),
        non_negative("alpha", alpha),
        fraction("decay", decay),
        non_negative("temperature", temperature),
        fraction("cooling", cooling),
    )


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
    """The best linear policy that the Metropolis search visits on an environment."""
    with open_environment(env_name) as (env, n_observations):
        theta = metropolis.metropolis_annealing(
            env,
            observation_size(n_params, n_observations),
            as_draws(rng),
            count("n_iter", n_iter),
            count("n_eval_episodes", n_eval_episodes, 1),
            non_negative("alpha", alpha),
            fraction("decay", decay),
            non_negative("temperature", temperature),
            fraction("cooling", cooling),
        )
    require_no_overflow(*theta)
    return theta


def standard_normal(rng: Randomness = None) -> float:
    """A standard normal value, from two draws."""
    return cross_entropy.standard_normal(as_draws(rng))


def cross_entropy_search(
    score: Scorer,
    n_params: int,
    n_iter: int = 50,
    population: int = 200,
    n_elite: int = 40,
    deviation: float = 1.0,
    extra_deviation: float = 0.5,
    extra_iterations: float = 25.0,
    rng: Randomness = None,
) -> Iterator[Generation]:
    """Yield the starting Gaussian, which has no candidates, then each of `n_iter` generations."""
    return cross_entropy.cross_entropy_search(
        checked_scorer(score),
        count("n_params", n_params, 1),
        as_draws(rng),
        count("n_iter", n_iter),
        count("population", population, 1),
        count("n_elite", n_elite, 1, population),
        non_negative("deviation", deviation),
        non_negative("extra_deviation", extra_deviation),
        positive("extra_iterations", extra_iterations),
    )


def cross_entropy_method(
    env_name: str,
    n_params: int,
    n_iter: int = 50,
    population: int = 200,
    n_elite: int = 40,
    deviation: float = 1.0,
    extra_deviation: float = 0.5,
    extra_iterations: float = 25.0,
    rng: Randomness = None,
) -> Array:
    """The final mean, as a linear policy, with each candidate scored on one episode."""
    with open_environment(env_name) as (env, n_observations):
        theta = cross_entropy.cross_entropy_method(
            env,
            observation_size(n_params, n_observations),
            as_draws(rng),
            count("n_iter", n_iter),
            count("population", population, 1),
            count("n_elite", n_elite, 1, population),
            non_negative("deviation", deviation),
            non_negative("extra_deviation", extra_deviation),
            positive("extra_iterations", extra_iterations),
        )
    require_no_overflow(*theta)
    return theta


def observation_size(n_params: int, n_observations: int) -> int:
    if count("n_params", n_params) != n_observations:
        refuse("n_params", n_params, f"the size of an observation, {n_observations}")
    return n_observations
