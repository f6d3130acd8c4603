"""The softmax policy and REINFORCE."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from rlref.core import reinforce, reinforce_on_cartpole, reinforce_on_corridor, softmax
from rlref.core.corridor import MAX_STEPS
from rlref.core.notation import ACTIONS, Action, Array, Vector
from rlref.core.reinforce_on_cartpole import Rows
from rlref.core.softmax import Preferences
from rlref.public.arguments import (
    count,
    each_one_of,
    finite,
    fraction,
    matrix,
    non_negative,
    one_of,
    pair,
    proper_fraction,
    require_no_overflow,
    vector,
)
from rlref.public.randomness import Randomness, as_draws


def softmax_prob_right(theta: Vector) -> float:
    """π(right) under the preferences θ = (θ_left, θ_right)."""
    return softmax.softmax_prob_right(pair("theta", theta))


def score_function(theta: Vector, action: Action) -> Preferences:
    """The gradient of log π(action) in θ, which is e_a − π."""
    return softmax.score_function(pair("theta", theta), one_of("action", action, ACTIONS))


def discounted_returns(rewards: Vector, gamma: float) -> list[float]:
    """The return from each step of an episode."""
    return reinforce.discounted_returns(vector("rewards", rewards), fraction("gamma", gamma))


def corridor_rollout(
    theta: Vector, max_steps: int = MAX_STEPS, rng: Randomness = None
) -> tuple[list[Action], list[float]]:
    """The actions and rewards of one episode, cut off after `max_steps`."""
    return reinforce_on_corridor.corridor_rollout(
        pair("theta", theta), as_draws(rng), count("max_steps", max_steps, 1)
    )


def baseline_rate(alpha_w: float | None) -> float | None:
    return None if alpha_w is None else non_negative("alpha_w", alpha_w)


def reinforce_update(
    theta: Vector,
    w: float,
    actions: Sequence[Action],
    rewards: Vector,
    alpha_theta: float,
    alpha_w: float | None = None,
) -> tuple[Preferences, float]:
    """θ and w after learning from one corridor episode. With no `alpha_w`, w stays as it is."""
    actions = each_one_of("actions", actions, ACTIONS)
    learned = reinforce_on_corridor.reinforce_update(
        pair("theta", theta),
        finite("w", w),
        actions,
        vector("rewards", rewards, len(actions)),
        non_negative("alpha_theta", alpha_theta),
        baseline_rate(alpha_w),
    )
    require_no_overflow(*learned[0], learned[1])
    return learned


def reinforce_corridor(
    n_episodes: int,
    alpha_theta: float,
    alpha_w: float | None = None,
    init_p_right: float = 0.05,
    rng: Randomness = None,
    max_steps: int = MAX_STEPS,
) -> tuple[Array, Array]:
    """Each episode's total reward, and π(right) after learning from it."""
    totals, p_hist = reinforce_on_corridor.reinforce_corridor(
        count("n_episodes", n_episodes),
        non_negative("alpha_theta", alpha_theta),
        as_draws(rng),
        baseline_rate(alpha_w),
        proper_fraction("init_p_right", init_p_right),
        count("max_steps", max_steps, 1),
    )
    require_no_overflow(*p_hist[-1:])
    return totals, p_hist


def reinforce_cartpole_update(
    theta: Sequence[Vector] | Array,
    w: float,
    observations: Sequence[Vector] | Array,
    actions: Sequence[Action],
    rewards: Vector,
    alpha_theta: float,
    alpha_w: float,
    gamma: float,
) -> tuple[Array, float]:
    """θ and w after learning from one CartPole episode. θ has a row of four for each action."""
    actions = each_one_of("actions", actions, ACTIONS)
    (left, right), w = reinforce_on_cartpole.reinforce_cartpole_update(
        cast(Rows, matrix("theta", theta, 2, 4)),
        finite("w", w),
        matrix("observations", observations, len(actions), 4),
        actions,
        vector("rewards", rewards, len(actions)),
        non_negative("alpha_theta", alpha_theta),
        non_negative("alpha_w", alpha_w),
        fraction("gamma", gamma),
    )
    require_no_overflow(*left, *right, w)
    return np.array([left, right]), w


def reinforce_cartpole(
    n_episodes: int = 5000,
    alpha_theta: float = 2**-10,
    alpha_w: float = 2**-10,
    gamma: float = 0.99,
    rng: Randomness = None,
) -> tuple[Array, Array]:
    """Each episode's total reward, and the final θ, from θ = 0 and w = 0."""
    totals, (left, right) = reinforce_on_cartpole.reinforce_cartpole(
        as_draws(rng),
        count("n_episodes", n_episodes),
        non_negative("alpha_theta", alpha_theta),
        non_negative("alpha_w", alpha_w),
        fraction("gamma", gamma),
    )
    require_no_overflow(*left, *right)
    return totals, np.array([left, right])
