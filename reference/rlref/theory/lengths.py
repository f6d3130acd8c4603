"""The distribution of an episode's length, from the corridor as a Markov chain."""

import numpy as np

from rlref.core.corridor import GOAL, MAX_STEPS, START, STATES, corridor_step
from rlref.core.notation import LEFT, RIGHT, Action, Array
from rlref.public.arguments import count, fraction


def moves(action: Action) -> Array:
    """A row for each cell, with a 1 where `action` leads; the goal is the last column."""
    return np.eye(GOAL + 1)[[corridor_step(s, action)[0] for s in STATES]]


def chain(p: float) -> Array:
    return p * moves(RIGHT) + (1 - p) * moves(LEFT)


def length_distribution(p: float, max_steps: int = MAX_STEPS) -> Array:
    """The chance of each length from 0 to `max_steps`. A capped episode counts as `max_steps`."""
    step = chain(fraction("p", p))
    chances = np.zeros(count("max_steps", max_steps, 1) + 1)
    here = np.eye(GOAL)[START]
    for length in range(1, max_steps):
        reached = here @ step
        here, chances[length] = reached[:GOAL], reached[GOAL]
    chances[max_steps] = here.sum()
    return chances


def capped_value(p: float, max_steps: int = MAX_STEPS) -> float:
    """The expected return when episodes are cut off after `max_steps`."""
    chances = length_distribution(p, max_steps)
    return -float(chances @ np.arange(len(chances)))


def capped_gradient(p: float, max_steps: int = MAX_STEPS) -> float:
    """The derivative of `capped_value` in θ_right. In θ_left it is the negative of this."""
    p = fraction("p", p)
    step, step_slope = chain(p)[:, :GOAL], (moves(RIGHT) - moves(LEFT))[:, :GOAL]
    here, here_slope, value_slope = np.eye(GOAL)[START], np.zeros(GOAL), 0.0
    for _ in range(count("max_steps", max_steps, 1)):
        value_slope -= float(here_slope.sum())  # each step still under way costs 1
        here, here_slope = here @ step, here_slope @ step + here @ step_slope
    return value_slope * p * (1 - p)
