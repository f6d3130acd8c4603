"""The algorithms as tutorials write them: NumPy on tiny arrays, a new environment each episode."""

import gymnasium
import numpy as np

from rlref.cli.demo_corridor import RUNS
from rlref.studies.methods import SETTINGS

NEXT_CELL = ((0, 1), (2, 0), (1, 3))


def chance_of_right(theta):
    weights = np.exp(theta - theta.max())
    return weights[1] / weights.sum()


def corridor_run(rng, alpha_theta, alpha_w=0.0):
    theta, w = np.array([-0.5, 0.5]) * np.log(0.05 / 0.95), 0.0
    for _ in range(1000):
        cell, actions = 0, []
        while cell != 3 and len(actions) < 1000:
            actions.append(int(rng.random() < chance_of_right(theta)))
            cell = NEXT_CELL[cell][actions[-1]]
        for action, g in zip(actions, range(-len(actions), 0), strict=True):
            p = chance_of_right(theta)
            theta += alpha_theta * (g - w) * np.array([(1 - action) - (1 - p), action - p])
            w += alpha_w * (g - w)


def corridor_settings():
    for name, runs in RUNS.items():
        rng = np.random.default_rng(0)
        for _ in range(runs):
            corridor_run(rng, **SETTINGS[name])


def evaluate_policy(theta, n_episodes, rng):
    steps = 0
    for _ in range(n_episodes):
        env = gymnasium.make("CartPole-v1")
        env.np_random = rng  # the reference's starts, so that both do the same work
        observation, ends = env.reset()[0], [False]
        while not any(ends):
            observation, _, *ends, _ = env.step(int(np.dot(theta, observation) > 0))
            steps += 1
        env.close()
    return steps / n_episodes


def simulated_annealing(rng):
    best, alpha = np.zeros(4), 1.0
    best_score = evaluate_policy(best, 10, rng)
    for _ in range(80):
        candidate = best + alpha * (rng.random(4) - 0.5)
        if (score := evaluate_policy(candidate, 10, rng)) > best_score:
            best, best_score, alpha = candidate, score, 0.9 * alpha
    return best
