"""A correct port with no library: the `random` module, its own physics, its own order of draws."""

import math
import random
import struct
from types import SimpleNamespace


def _uniform():
    return random.random()


def _normal():
    return math.sqrt(-2 * math.log(1 - _uniform())) * math.sin(2 * math.pi * _uniform())


def _dot(weights, values):
    return sum(weight * value for weight, value in zip(weights, values, strict=True))


def _chance_of_right(lead):
    return 0.5 + 0.5 * math.tanh(lead / 2)


def _play(act):
    w, a, v, x = (0.1 * _uniform() - 0.05 for _ in range(4))
    steps = []
    while len(steps) < 500 and abs(x) <= 2.4 and abs(a) <= 12 * 2 * math.pi / 360:
        seen = struct.unpack("4f", struct.pack("4f", x, v, a, w))
        action = act(seen)
        steps.append((seen, action))
        push = ((10 if action else -10) + 0.05 * w * w * math.sin(a)) / 1.1
        spin = (9.8 * math.sin(a) - math.cos(a) * push) / (2 / 3 - math.cos(a) ** 2 / 22)
        x, a = x + 0.02 * v, a + 0.02 * w
        v, w = v + 0.02 * (push - spin * math.cos(a - 0.02 * w) / 22), w + 0.02 * spin
    return steps


def evaluate_policy(env_name, theta, n_episodes=10):
    theta = list(map(float, theta))
    lengths = [len(_play(lambda seen: _dot(theta, seen) > 0)) for _ in range(n_episodes)]
    return sum(lengths) / n_episodes


def metropolis_search(
    score, n_params, n_iter=80, alpha=1.0, decay=0.9, temperature=10.0, cooling=0.95
):
    best = here = [0.0] * n_params
    top = now = score(here)
    for _ in range(n_iter):
        candidate = [weight + alpha * (_uniform() - 0.5) for weight in here]
        found = score(candidate)
        if found > top:
            best, top, alpha = candidate, found, alpha * decay
        gain = found - now
        if gain > 0 or (temperature > 0 and _uniform() < math.exp(gain / temperature)):
            here, now = candidate, found
        temperature *= cooling
    yield SimpleNamespace(best_theta=best, best_score=top, alpha=alpha)


def metropolis_annealing(
    env_name,
    n_params,
    n_iter=80,
    n_eval_episodes=10,
    alpha=1.0,
    decay=0.9,
    temperature=10.0,
    cooling=0.95,
):
    def score(theta):
        return evaluate_policy(env_name, theta, n_eval_episodes)

    walk = metropolis_search(score, n_params, n_iter, alpha, decay, temperature, cooling)
    return next(walk).best_theta


def cross_entropy_search(
    score,
    n_params,
    n_iter=50,
    population=200,
    n_elite=40,
    deviation=1.0,
    extra_deviation=0.5,
    extra_iterations=25.0,
):
    mean, sigma = [0.0] * n_params, [deviation] * n_params
    for t in range(n_iter):
        extra = extra_deviation**2 * max(1 - t / extra_iterations, 0)
        scored = []
        for _ in range(population):
            pairs = zip(mean, sigma, strict=True)
            theta = [m + math.sqrt(s * s + extra) * _normal() for m, s in pairs]
            scored.append((score(theta), theta))
        scored.sort(key=lambda each: -each[0])
        columns = list(zip(*(theta for _, theta in scored[:n_elite]), strict=True))
        mean = [sum(column) / n_elite for column in columns]
        sigma = [
            math.sqrt(sum((value - m) ** 2 for value in column) / n_elite)
            for column, m in zip(columns, mean, strict=True)
        ]
    yield SimpleNamespace(mean=mean, deviation=sigma)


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
    def score(theta):
        return evaluate_policy(env_name, theta, 1)

    noise = deviation, extra_deviation, extra_iterations
    return next(cross_entropy_search(score, n_params, n_iter, population, n_elite, *noise)).mean


def corridor_rollout(theta, max_steps=1000):
    cell, actions = 0, []
    while cell != 3 and len(actions) < max_steps:
        actions.append(0 if _uniform() < 1 - _chance_of_right(theta[1] - theta[0]) else 1)
        cell = ((0, 1), (2, 0), (1, 3))[cell][actions[-1]]
    return actions, [-1] * len(actions)


def reinforce_corridor(n_episodes, alpha_theta, alpha_w=None, init_p_right=0.05, max_steps=1000):
    lead, w, totals, chances = math.log(init_p_right / (1 - init_p_right)), 0.0, [], []
    for _ in range(n_episodes):
        actions, _ = corridor_rollout((0, lead), max_steps)
        for t, action in enumerate(actions):
            advantage = t - len(actions) - w
            lead += 2 * alpha_theta * advantage * (action - _chance_of_right(lead))
            w += (alpha_w or 0) * advantage
        totals.append(-len(actions))
        chances.append(_chance_of_right(lead))
    return totals, chances


def reinforce_cartpole(n_episodes=5000, alpha_theta=2**-10, alpha_w=2**-10, gamma=0.99):
    right, w, totals = [0.0] * 4, 0.0, []
    for _ in range(n_episodes):
        steps = _play(lambda seen, row=right: _uniform() < _chance_of_right(2 * _dot(row, seen)))
        totals.append(len(steps))
        returns = [0.0]
        for _ in steps:
            returns.append(1 + gamma * returns[-1])
        for t, (seen, action) in enumerate(steps):
            advantage = returns[len(steps) - t] - w
            score = action - _chance_of_right(2 * _dot(right, seen))
            step = alpha_theta * gamma**t * advantage * score
            right = [weight + step * value for weight, value in zip(right, seen, strict=True)]
            w += alpha_w * advantage
    return totals, [[-weight for weight in right], right]
