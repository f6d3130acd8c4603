"""A correct port as tutorials write one: NumPy's global generator, and Gymnasium's CartPole."""

from types import SimpleNamespace

import gymnasium as gym
import numpy as np
from numpy.random import randn


def evaluate_policy(env_name, theta, n_episodes=10):
    env = gym.make(env_name)
    env.reset()
    totals = []
    for _ in range(n_episodes):
        obs, _ = env.reset()
        total, done = 0.0, False
        while not done:
            obs, reward, terminated, truncated, _ = env.step(int(np.dot(theta, obs) > 0))
            total += reward
            done = terminated or truncated
        totals.append(total)
    return np.mean(totals)


def annealed_search(score, n_params, n_iter=80, alpha=1.0, decay=0.9):
    best = np.zeros(n_params)
    top = score(best)
    for _ in range(n_iter):
        candidate = best + (np.random.rand(n_params) - 0.5) * alpha
        if (found := score(candidate)) > top:
            best, top, alpha = candidate, found, alpha * decay
    yield SimpleNamespace(best_theta=best, best_score=top, alpha=alpha)


def simulated_annealing(env_name, n_params, n_iter=80, n_eval_episodes=10, alpha=1.0, decay=0.9):
    def score(theta):
        return evaluate_policy(env_name, theta, n_eval_episodes)

    return next(annealed_search(score, n_params, n_iter, alpha, decay)).best_theta


def cross_entropy_method(
    env_name,
    n_params,
    n_iter=50,
    population=200,
    n_elite=40,
    deviation=1.0,
    extra_deviation=0.5,
    extra_iterations=25.0,
):
    mean, variance = np.zeros(n_params), np.full(n_params, deviation**2)
    for t in range(n_iter):
        extra = extra_deviation**2 * max(1 - t / extra_iterations, 0)
        thetas = mean + np.sqrt(variance + extra) * randn(population, n_params)
        scores = np.array([evaluate_policy(env_name, theta, 1) for theta in thetas])
        elites = thetas[np.argsort(-scores, kind="stable")[:n_elite]]
        mean, variance = elites.mean(axis=0), elites.var(axis=0)
    return mean


def _softmax(preferences):
    weights = np.exp(preferences - preferences.max())
    return weights / weights.sum()


def reinforce_cartpole(n_episodes=5000, alpha_theta=2**-10, alpha_w=2**-10, gamma=0.99):
    env, theta, w, totals = gym.make("CartPole-v1"), np.zeros((2, 4)), 0.0, []
    for _ in range(n_episodes):
        obs, _ = env.reset()
        steps, done = [], False
        while not done:
            action = np.random.choice(2, p=_softmax(theta @ obs))
            steps.append((obs, action))
            obs, _, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
        totals.append(len(steps))
        returns = [0.0]
        for _ in steps:
            returns.append(1 + gamma * returns[-1])
        for t, (obs, action) in enumerate(steps):
            advantage = returns[len(steps) - t] - w
            score = np.eye(2)[action] - _softmax(theta @ obs)
            theta += alpha_theta * gamma**t * advantage * np.outer(score, obs)
            w += alpha_w * advantage
    return totals, theta
