"""The stages of the REINFORCE rule for one episode: returns → scaling → weight → baseline."""

import math
from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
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
    "REIN-1",
    "every step gets the whole episode's return, not the return from that step on",
    cost="The expected update is the same at gamma = 1, but its variance is larger.",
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


@returns.bug("REIN-1", "each step gets the next step's return")
def returns_shifted(rewards: Vector, gamma: float) -> list[float]:
    return [*discounted_returns(rewards, gamma)[1:], 0.0]


@returns.bug(
    "REIN-1", "discounting counts from step 0, so each answer is gamma^t G_t; count from step t"
)
def returns_discounted_from_the_start(rewards: Vector, gamma: float) -> list[float]:
    return [gamma**t * g for t, g in enumerate(discounted_returns(rewards, gamma))]


@returns.bug(
    "REIN-1", "the list is reversed on every pass of the loop; reverse it once, at the end"
)
def returns_flipped_in_the_loop(rewards: Vector, gamma: float) -> list[float]:
    flipped: list[float] = []
    for g in discounted_returns(rewards, gamma)[::-1]:
        flipped = [g, *flipped[::-1]]
    return flipped


@returns.bug("REIN-1", "it sums the past rewards, not the future ones; go through them backwards")
def returns_of_past_rewards(rewards: Vector, gamma: float) -> list[float]:
    return discounted_returns(rewards[::-1], gamma)[::-1]


@returns.bug(
    "REIN-1",
    "the rewards are summed forwards, and then the list is reversed; go through them backwards",
)
def returns_of_reversed_rewards(rewards: Vector, gamma: float) -> list[float]:
    return discounted_returns(rewards[::-1], gamma)


@returns.bug("REIN-1", "each step gets its own reward, and none of the later ones")
def returns_are_the_rewards(rewards: Vector, gamma: float) -> list[float]:
    return list(rewards)


@returns.bug(
    "REIN-1", "every step gets the mean of the returns, so the pairing of action and return is lost"
)
def returns_averaged_over_steps(rewards: Vector, gamma: float) -> list[float]:
    return [sum(discounted_returns(rewards, gamma)) / len(rewards)] * len(rewards)


@returns.bug(
    "REIN-1", "every step gets the sum of all the returns, as from a broadcast of (T, 1) by (T,)"
)
def returns_broadcast(rewards: Vector, gamma: float) -> list[float]:
    return [sum(discounted_returns(rewards, gamma))] * len(rewards)


@Stage
def discount(gamma: float) -> float:
    """The γ of the returns."""
    return gamma


other_discount = discount.set_to(
    "returns-gamma",
    Parameter(0.05, 1, (0.99, 1, 0.9, 0.95)),
    "REIN-1 REIN-4",
    "the returns are discounted by {}, whatever gamma is (in the corridor it is 1)",
)


@Stage
def scaling(returns: list[float]) -> list[float]:
    return returns


GUARD = Parameter(0, 0.01, (1e-8, 1e-7, 1e-9, 2.0**-23, 0))
BIAS = (
    "It biases the gradient a little. For a linear policy that lasts about 335 steps, the expected"
    " update's cosine with that of plain returns was 0.96, over 20,000 episodes."
)


def centred(returns: list[float]) -> list[float]:
    mean = math.fsum(returns) / len(returns)
    return [g - mean for g in returns]


def standardised(returns: list[float], divisor: int, guard: float) -> list[float]:
    offsets = centred(returns)
    deviation = math.sqrt(math.fsum(offset * offset for offset in offsets) / divisor)
    return [offset / (deviation + guard) for offset in offsets]


@scaling.choice_of(
    GUARD, "REIN-1", "returns are standardised, with divisor n and a guard of {}", cost=BIAS
)
def returns_standardised(guard: float, returns: list[float]) -> list[float]:
    return standardised(returns, len(returns), guard)


@scaling.choice_of(
    GUARD,
    "REIN-1",
    "returns are standardised, with divisor n - 1 and a guard of {}; one step alone would give NaN",
    cost=BIAS,
)
def returns_standardised_n_minus_1(guard: float, returns: list[float]) -> list[float]:
    return standardised(returns, len(returns) - 1, guard)


@scaling.choice("REIN-1", "the mean of the returns is subtracted from each")
def returns_centred(returns: list[float]) -> list[float]:
    return centred(returns)


@scaling.choice_of(
    GUARD, "REIN-1", "returns are divided by their deviation plus {}, and not centred"
)
def returns_divided_by_deviation(guard: float, returns: list[float]) -> list[float]:
    deviation = float(np.std(returns))
    return [g / (deviation + guard) for g in returns]


@scaling.choice_of(Parameter(1e-4, 1e3), "REIN-1", "returns are multiplied by {}")
def returns_scale(factor: float, returns: list[float]) -> list[float]:
    return [factor * g for g in returns]


scales_one_step = constant(True)


@scales_one_step.choice(
    "REIN-1", "an episode of one step keeps its return as it is", is_incidental=True
)
def one_step_not_scaled() -> bool:
    return False


@Stage
def advantage(g: float, w: float, next_w: float) -> float:
    return g - w


@advantage.bug("REIN-5", "w moves before the advantage is taken; take G - w first")
def baseline_moves_first(g: float, w: float, next_w: float) -> float:
    return g - next_w


@advantage.bug("REIN-5", "w is learned but never subtracted from the return")
def baseline_not_subtracted(g: float, w: float, next_w: float) -> float:
    return g


@advantage.bug("REIN-5", "w is added to the return; subtract it")
def baseline_added(g: float, w: float, next_w: float) -> float:
    return g + w


@Stage
def weight(advantage: float) -> float:
    """What the score is multiplied by."""
    return advantage


@weight.bug_of(
    Parameter(0.05, 1000, (100, 10, 5, 1)),
    "REIN-3 PG-1",
    "the advantage is clipped to +-{}; nothing is clipped",
)
def advantage_clip(limit: float, advantage: float) -> float:
    return min(max(advantage, -limit), limit)


@weight.bug("REIN-3 PG-1", "the step goes down the gradient, so the policy gets worse; add it")
def update_negated(advantage: float) -> float:
    return -advantage


@weight.bug_of(
    Parameter(1e-3, 1e3, (2, 0.5)), "REIN-3 PG-1", "each step is {} times as large as it should be"
)
def update_scale(factor: float, advantage: float) -> float:
    return factor * advantage


@Stage
def baseline(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    """w after one step."""
    return w + alpha_w * (g - w)


@Stage
def episode_baseline(w: float, returns: Sequence[float], alpha_w: float) -> float:
    """w after the episode's last step."""
    return w


def held(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w


@baseline.bug("REIN-5", "w moves at alpha_theta; it must move at alpha_w")
def baseline_uses_the_policy_rate(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w + alpha_theta * (g - w) if alpha_w else w


@baseline.bug("REIN-5", "w moves away from the return; add alpha_w (G - w)")
def baseline_moves_away(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w - alpha_w * (g - w)


@baseline.bug("REIN-5", "w grows by alpha_w G; it must move by alpha_w (G - w)")
def baseline_accumulates(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w + alpha_w * g


@baseline.bug("REIN-5", "w is subtracted but never learned")
def baseline_never_moves(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w


@baseline.choice(
    "REIN-5",
    "there is no baseline: w is neither subtracted nor learned",
    along_with={advantage: lambda g, w, next_w: g},
    cost="At the corridor's optimum the update's variance is 658 without a baseline,"
    " and 213 with it.",
)
def no_baseline(w: float, g: float, alpha_theta: float, alpha_w: float) -> float:
    return w


@episode_baseline.choice(
    "REIN-5",
    "w is held during an episode, and then takes one step, summed over it",
    along_with={baseline: held},
)
def baseline_one_summed_step(w: float, returns: Sequence[float], alpha_w: float) -> float:
    return w + alpha_w * sum(g - w for g in returns)


@episode_baseline.choice(
    "REIN-5",
    "w is a moving average of each episode's mean return, held during the episode",
    along_with={baseline: held},
)
def baseline_follows_the_mean_return(w: float, returns: Sequence[float], alpha_w: float) -> float:
    return w + alpha_w * (sum(returns) / len(returns) - w)


@episode_baseline.choice(
    "REIN-5",
    "w is a moving average of each episode's whole return, held during the episode",
    along_with={baseline: held},
)
def baseline_follows_the_first_return(w: float, returns: Sequence[float], alpha_w: float) -> float:
    return w + alpha_w * (returns[0] - w)
