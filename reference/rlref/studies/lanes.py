"""Many CartPole episodes stepped side by side, which is twice as fast as one after another."""

import math

import numpy as np
from numpy.typing import NDArray

from rlref.core.cartpole import TIME_LIMIT, cartpole_observe
from rlref.core.notation import Array
from rlref.core.policy import linear_policy
from rlref.studies.angles import step_with
from rlref.studies.compiling import cosine, helper, kernel

Lengths = NDArray[np.int64]

# One flat buffer with fixed offsets, so that the compiler can see that its rows do not overlap.
WIDTH = 64
X, X_DOT, THETA, THETA_DOT, W0, W1, W2, W3, SIN, COS, STEPS, ENDED, EPISODE, POLICY, END = range(
    0, 15 * WIDTH, WIDTH
)
NEVER = 2**62


@helper
def load(lanes: Array, i: int, episode: int, policy: int, thetas: Array, starts: Array) -> None:
    for k in range(4):
        lanes[X + k * WIDTH + i] = starts[episode, k]
        lanes[W0 + k * WIDTH + i] = thetas[policy, k]
    lanes[STEPS + i], lanes[EPISODE + i], lanes[POLICY + i] = 0, episode, policy


@helper
def step_all(lanes: Array, active: int) -> int:
    """Step the first `active` lanes, and say how many ended."""
    for i in range(active):  # alone, because calls to the maths library cannot be vectorised
        angle = lanes[THETA + i]
        lanes[SIN + i], lanes[COS + i] = math.sin(angle), cosine(angle)
    n_ended = 0
    for i in range((active + 7) & ~7):  # whole vectors; what the spare lanes hold is never read
        state = lanes[X + i], lanes[X_DOT + i], lanes[THETA + i], lanes[THETA_DOT + i]
        weights = lanes[W0 + i], lanes[W1 + i], lanes[W2 + i], lanes[W3 + i]
        action = linear_policy(weights, cartpole_observe(state))
        state, _, failed = step_with(state, action, lanes[SIN + i], lanes[COS + i])
        lanes[X + i], lanes[X_DOT + i], lanes[THETA + i], lanes[THETA_DOT + i] = state
        lanes[STEPS + i] += 1
        ended = (failed | (lanes[STEPS + i] >= TIME_LIMIT)) & (i < active)
        lanes[ENDED + i] = ended
        n_ended += ended
    return n_ended


@kernel
def play(thetas: Array, starts: Array, allowances: Lengths) -> Lengths:
    """Each episode's length. The policies take the starts in turn.

    Once a policy's episodes have lost its allowance of steps between them, out of 500 each, the
    rest are given up and count as full.
    """
    lanes, lengths = np.zeros(END), np.full(len(starts), TIME_LIMIT)
    active = waiting = turn = 0
    while active or waiting < len(starts):
        while active < WIDTH and waiting < len(starts):
            if allowances[turn] > 0:
                load(lanes, active, waiting, turn, thetas, starts)
                active += 1
            waiting, turn = waiting + 1, turn + 1 if turn + 1 < len(thetas) else 0
        n_ended, i = 0, active
        while active and not n_ended:
            n_ended = step_all(lanes, active)
        while n_ended:
            i -= 1
            if lanes[ENDED + i]:
                policy, length = int(lanes[POLICY + i]), int(lanes[STEPS + i])
                lengths[int(lanes[EPISODE + i])] = length
                n_ended, active = n_ended - 1, active - 1
                for row in range(0, END, WIDTH):
                    lanes[row + i] = lanes[row + active]
                if 0 < allowances[policy] <= TIME_LIMIT - length:
                    for j in range(active):
                        if lanes[POLICY + j] == policy:
                            lanes[STEPS + j] = TIME_LIMIT - 1
                allowances[policy] -= TIME_LIMIT - length
    return lengths


@kernel
def play_all(thetas: Array, starts: Array) -> Lengths:
    return play(thetas, starts, np.full(len(thetas), NEVER))
