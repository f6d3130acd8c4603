"""Several runs of REINFORCE on CartPole, stepped together.

Within one run each step waits for the one before, which leaves most of a core idle.
"""

import math

import numpy as np
from numpy.random import Generator

from rlref.core.cartpole import TIME_LIMIT, State, cartpole_observe, cartpole_reset
from rlref.core.notation import Array
from rlref.core.reinforce import discounted_returns, preference_change
from rlref.core.reinforce_on_cartpole import moved, preferences
from rlref.core.softmax import sample_action, softmax_prob_right
from rlref.studies.angles import step_with
from rlref.studies.compiling import cosine, helper, kernel
from rlref.studies.methods import SIDE_BY_SIDE as N

# One flat buffer, in which each row holds one number for every run. Four rows hold a vector.
STATE, LEFT_ROW, RIGHT_ROW = 0, 4 * N, 8 * N
W, LENGTH, SIN, COS, LEFT, RIGHT, HISTORY = range(12 * N, 19 * N, N)
# After those, for each step of an episode: the observation, then the action.
ACTION, STEP = 4 * N, 5 * N


@helper
def get(rows: Array, at: int) -> State:
    i = np.uint64(at)  # unsigned, so that no test for a negative index is compiled
    n = np.uint64(N)
    return rows[i], rows[i + n], rows[i + n + n], rows[i + n + n + n]


@helper
def put(rows: Array, at: int, values: State) -> None:
    i, n = np.uint64(at), np.uint64(N)
    rows[i], rows[i + n], rows[i + n + n], rows[i + n + n + n] = values


@helper
def play_episodes(rows: Array, rngs: tuple[Generator, ...], n_runs: int) -> int:
    """Record an episode for each run, and return the longest length."""
    for i in range(n_runs):
        rows[LENGTH + i] = TIME_LIMIT
        put(rows, STATE + i, cartpole_reset(rngs[i]))
    t, longest = 0, TIME_LIMIT
    while t < longest:
        now = HISTORY + t * STEP
        for i in range(n_runs):
            observation = cartpole_observe(get(rows, STATE + i))
            theta = get(rows, LEFT_ROW + i), get(rows, RIGHT_ROW + i)
            rows[LEFT + i], rows[RIGHT + i] = preferences(theta, observation)
            put(rows, now + i, observation)
        for i in range(n_runs):
            if t < rows[LENGTH + i]:
                p = softmax_prob_right((rows[LEFT + i], rows[RIGHT + i]))
                rows[now + ACTION + i] = sample_action(p, rngs[i])
                angle = get(rows, STATE + i)[2]
                rows[SIN + i], rows[COS + i] = math.sin(angle), cosine(angle)
        t, longest = t + 1, 0
        for i in range(n_runs):
            state, action = get(rows, STATE + i), rows[now + ACTION + i]
            state, _, failed = step_with(state, action, rows[SIN + i], rows[COS + i])
            put(rows, STATE + i, state)
            rows[LENGTH + i] = min(rows[LENGTH + i], t if failed else TIME_LIMIT)
        for i in range(n_runs):
            longest = max(longest, int(rows[LENGTH + i]))
    return t


@helper
def learn_step(
    rows: Array, n_runs: int, t: int, returns: Array, rate: float, alpha_w: float
) -> None:
    now = HISTORY + t * STEP
    for i in range(n_runs):
        theta = get(rows, LEFT_ROW + i), get(rows, RIGHT_ROW + i)
        rows[LEFT + i], rows[RIGHT + i] = preferences(theta, get(rows, now + i))
    for i in range(n_runs):
        if t < rows[LENGTH + i]:
            current, action = (rows[LEFT + i], rows[RIGHT + i]), int(rows[now + ACTION + i])
            g = returns[TIME_LIMIT - int(rows[LENGTH + i]) + t]
            advantage = g - rows[W + i]
            change = preference_change(current, action, advantage, rate)
            rows[W + i] += alpha_w * advantage
            observation = get(rows, now + i)
            put(rows, LEFT_ROW + i, moved(get(rows, LEFT_ROW + i), change[0], observation))
            put(rows, RIGHT_ROW + i, moved(get(rows, RIGHT_ROW + i), change[1], observation))


@kernel
def learn_side_by_side(
    rngs: tuple[Generator, ...],
    n_runs: int,
    n_episodes: int,
    alpha_theta: float,
    alpha_w: float,
    gamma: float,
) -> tuple[Array, Array]:
    """Each run's totals and its θ, as `reinforce_cartpole` gives them."""
    rows, totals = np.zeros(HISTORY + TIME_LIMIT * STEP), np.empty((n_runs, n_episodes))
    # Every step pays 1, so any episode's returns are the tail of the longest one's.
    returns = np.array(discounted_returns(np.ones(TIME_LIMIT), gamma))
    for k in range(n_episodes):
        discount = 1.0
        for t in range(play_episodes(rows, rngs, n_runs)):
            learn_step(rows, n_runs, t, returns, alpha_theta * discount, alpha_w)
            discount *= gamma
        for i in range(n_runs):
            totals[i, k] = rows[LENGTH + i]
    return totals, rows[LEFT_ROW:W].reshape(2, 4, N).transpose(2, 0, 1)[:n_runs].copy()
