"""Stand-ins for the methods of Gymnasium's CartPoles, which lend them starts and script falls."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleEnv, CartPoleVectorEnv
from gymnasium.vector import SyncVectorEnv

from rlref.conformance.targets.watching.generators import LoopingTape
from rlref.conformance.targets.watching.watch import RUNNING

REAL_RESET: Any = CartPoleEnv.reset
REAL_VECTOR_RESET: Any = CartPoleVectorEnv.reset
REAL_SYNC_STEP: Any = SyncVectorEnv.step
REAL_STEP: Any = CartPoleEnv.step
# A step from within these bounds cannot fail. The speeds are as high as an episode can reach.
SAFE = (2.2, 6.0, 0.13, 3.5)
FALLING = ((0, 0, 0.2, 1), (2.39, 1, 0, 0), (0, 0, -0.2, -1), (-2.39, -1, 0, 0))


def safe_states(n: int) -> list[list[float]]:
    uniform = random.Random(0).uniform
    return [[uniform(-bound, bound) for bound in SAFE] for _ in range(n)]


SCENERY = safe_states(997)


@dataclass
class Episode:
    start_draws: Any = None
    steps: list[float] = field(default_factory=list)
    number: int = 0
    falls_on: float = 0


def reset(env: Any, *, seed: int | None = None, options: Any = None) -> Any:
    watch = RUNNING.watch
    if watch is None:
        return REAL_RESET(env, seed=seed, options=options)
    watch.drew_otherwise |= seed is not None or env.np_random is not watch.rng
    last = watch.under_way.get(env)
    episode = watch.under_way[env] = Episode()
    if not watch.starts.numbers or watch.is_stepping_lanes:
        return REAL_RESET(env, seed=seed, options=options)

    # A start from which no step was taken is no part of the run, so it is lent again.
    is_unused = last is not None and last.start_draws is not None and not last.steps
    episode.start_draws = last.start_draws if last and is_unused else watch.starts.take(4)
    with drawing_from(env, episode.start_draws):
        return REAL_RESET(env, options=options)


def reset_lanes(env: Any, *, seed: int | None = None, options: Any = None) -> Any:
    watch = RUNNING.watch
    if watch is not None:
        watch.drew_otherwise |= seed is not None or env.np_random is not watch.rng
    if watch is None or not watch.starts.numbers:
        return REAL_VECTOR_RESET(env, seed=seed, options=options)
    with drawing_from(env, watch.starts.take((env.num_envs, 4)).T.ravel()):  # x of every lane first
        return REAL_VECTOR_RESET(env, options=options)


def step_lanes(env: Any, actions: Any) -> Any:
    """A lane that has ended resets itself in here. Its new episode is not one that was lent for."""
    watch = RUNNING.watch
    if watch is None:
        return REAL_SYNC_STEP(env, actions)
    watch.is_stepping_lanes = True
    try:
        return REAL_SYNC_STEP(env, actions)
    finally:
        watch.is_stepping_lanes = False


@contextmanager
def drawing_from(env: Any, draws: Any) -> Iterator[None]:
    own, env.np_random = env.np_random, LoopingTape(draws)
    try:
        yield
    finally:
        env.np_random = own


def step(env: Any, action: Any) -> Any:
    watch = RUNNING.watch
    if watch is None or env not in watch.under_way:
        return REAL_STEP(env, action)
    episode = watch.under_way[env]
    if not episode.steps:
        episode.number = len(watch.episodes)
        episode.falls_on = watch.falls[episode.number % len(watch.falls)] if watch.falls else 0
        watch.episodes.append(episode.steps)
    episode.steps += [*np.array(env.state, np.float32).tolist(), float(action == 1)]
    if episode.falls_on:
        elapsed = len(episode.steps) // 5
        if elapsed < episode.falls_on:
            env.state = np.array(SCENERY[(101 * episode.number + elapsed) % len(SCENERY)])
        else:
            env.state = np.array(FALLING[episode.number % len(FALLING)], float)
    return REAL_STEP(env, action)
