"""A correct port that takes `rng`, and calls whichever of its methods comes to hand."""

from types import SimpleNamespace

import gymnasium as gym
import numpy as np


def standard_normal(rng):
    return rng.normal()


def corridor_rollout(theta, max_steps=1000, rng=None):
    p = np.exp(theta[1] - np.logaddexp(*theta))
    cell, actions = 0, []
    while cell != 3 and len(actions) < max_steps:
        actions.append(rng.choice(2, p=[1 - p, p]))
        cell = ((0, 1), (2, 0), (1, 3))[cell][actions[-1]]
    return actions, [-1] * len(actions)


def evaluate_policy(env_name, theta, n_episodes=10, rng=None):
    env, total = gym.make(env_name), 0
    for _ in range(n_episodes):
        obs, done = env.reset(seed=int(rng.integers(2**31)))[0], False
        while not done:
            obs, reward, *ends, _ = env.step(int(theta @ obs > 0))
            total, done = total + reward, any(ends)
    return total / n_episodes


def cross_entropy_search(
    score,
    n_params,
    n_iter=50,
    population=200,
    n_elite=40,
    deviation=1.0,
    extra_deviation=0.5,
    extra_iterations=25.0,
    rng=None,
):
    mean, sigma = np.zeros(n_params), np.full(n_params, float(deviation))
    for t in range(n_iter):
        extra = extra_deviation**2 * max(1 - t / extra_iterations, 0)
        thetas = rng.multivariate_normal(mean, np.diag(sigma**2 + extra), population)
        scores = np.array([score(theta) for theta in thetas])
        elites = thetas[np.argsort(-scores, kind="stable")[:n_elite]]
        mean, sigma = elites.mean(axis=0), elites.std(axis=0)
    yield SimpleNamespace(mean=mean, deviation=sigma)
