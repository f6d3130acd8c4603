"""The stages of the REINFORCE rule in any environment: returns → scaling → advantage → baseline."""

import math

import numpy as np

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.notation import Vector
from rlref.core.reinforce import discounted_returns

returns = Stage(discounted_returns)


@returns.bug(
    "REIN-1", "returns are truncated to whole numbers; keep them in a floating-point buffer"
)
def returns_in_integers(rewards: Vector, gamma: float) -> list[float]:
    return [float(math.trunc(g)) for g in discounted_returns(rewards, gamma)]


@returns.bug("REIN-1", "returns come last step first; reverse them after the backward pass")
def returns_reversed(rewards: Vector, gamma: float) -> list[float]:
    return discounted_returns(rewards, gamma)[::-1]


@returns.choice(
    "REIN-1", "every step gets the whole episode's return; use the return from that step on"
)
def whole_episode_return(rewards: Vector, gamma: float) -> list[float]:
    return discounted_returns(rewards, gamma)[:1] * len(rewards)


@returns.bug("REIN-1", "a step's own reward is discounted; only later rewards are")
def returns_discount_own_reward(rewards: Vector, gamma: float) -> list[float]:
    return [gamma * g for g in discounted_returns(rewards, gamma)]


@returns.bug("REIN-1", "a step's return leaves out its own reward")
def returns_skip_own_reward(rewards: Vector, gamma: float) -> list[float]:
    to_go = discounted_returns(rewards, gamma)
    return [g - reward for g, reward in zip(to_go, rewards, strict=True)]


@Stage
def scaling(returns: list[float]) -> list[float]:
    return returns


@scaling.choice(
    "REIN-1", "returns are standardised by their mean and deviation; use them as they are"
)
def returns_standardised(returns: list[float]) -> list[float]:
    mean, deviation = float(np.mean(returns)), float(np.std(returns))
    return [(g - mean) / (deviation + 1e-8) for g in returns]


@Stage
def advantage(g: float, w: float, next_w: float) -> float:
    return g - w


@advantage.bug("REIN-3", "the advantage is clipped to [-100, 100]; nothing is clipped")
def advantage_clipped(g: float, w: float, next_w: float) -> float:
    return min(max(g - w, -100), 100)


@advantage.bug("REIN-5", "w moves before the advantage is taken; take G - w first")
def baseline_moves_first(g: float, w: float, next_w: float) -> float:
    return g - next_w


@advantage.bug("REIN-5", "w is learned but never subtracted from the return")
def baseline_not_subtracted(g: float, w: float, next_w: float) -> float:
    return g


@Stage
def baseline(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w + alpha_w * (g - w)


@baseline.bug("REIN-5", "w moves at alpha_theta; it must move at alpha_w")
def baseline_uses_the_policy_rate(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w + alpha_theta * (g - w) if alpha_w else w
