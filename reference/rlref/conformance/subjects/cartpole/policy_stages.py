"""The stages of the linear policy and of its score: sum → action → episode → mean."""

from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.notation import Vector
from rlref.core.policy import dot

weighted_sum = Stage(dot)


@weighted_sum.bug("POL-1", "the last weight is left out of the dot product")
def policy_drops_the_last_weight(theta: Vector, observation: Vector) -> float:
    return dot(theta[:-1], observation[:-1])


@Stage
def pushes_right(total: float) -> bool:
    return total > 0


@pushes_right.bug("POL-1", "a zero dot product pushes right; only one above zero does")
def zero_pushes_right(total: float) -> bool:
    return total >= 0


@pushes_right.bug_of(
    Parameter(1e-30, 1, (1e-8, 1e-6, 1e-12), is_smooth=False),
    "POL-1",
    "the dot product must pass a margin of about {} to push right; anything above zero does",
)
def policy_dead_zone(margin: float, total: float) -> bool:
    return total > margin


@pushes_right.bug("POL-1", "a negative dot product pushes right; a positive one must")
def policy_negated(total: float) -> bool:
    return total < 0


@pushes_right.bug("POL-1", "a positive dot product pushes left, and any other right")
def policy_actions_swapped(total: float) -> bool:
    return total <= 0


@Stage
def first_count(last_count: int) -> int:
    """The count of steps with which an episode begins."""
    return 0


@first_count.bug(
    "POL-2", "the count of steps runs on from one episode to the next; a reset sets it to 0"
)
def step_count_carried_over(last_count: int) -> int:
    return last_count


@Stage
def is_cut_off(truncated: bool, steps: int) -> bool:
    return truncated


@is_cut_off.bug(
    "POL-2", "episodes go on past step 500; stop when a step is terminated or truncated"
)
def rollout_ignores_truncation(truncated: bool, steps: int) -> bool:
    return steps >= 10_000  # so that every run ends


@is_cut_off.choice_of(
    Parameter(1, LONGEST_EPISODE, (200,), is_whole=True),
    "POL-2",
    "scored episodes are cut off after {} steps",
)
def scored_episode_cap(cap: float, truncated: bool, steps: int) -> bool:
    return truncated or steps >= cap


@Stage
def episode_score(rewards: Sequence[float], last_score: float) -> float:
    return sum(rewards)


@episode_score.bug("POL-2", "the last step's reward is not counted")
def score_one_short(rewards: Sequence[float], last_score: float) -> float:
    return sum(rewards[:-1])


@episode_score.bug("POL-2", "an episode's reward starts from the last one's; set it to 0 each time")
def episode_reward_carried_over(rewards: Sequence[float], last_score: float) -> float:
    return last_score + sum(rewards)


@Stage
def mean(scores: Sequence[float]) -> float:
    return sum(scores) / len(scores)


@mean.bug("POL-2", "the score is the sum over episodes; divide it by n_episodes")
def score_not_averaged(scores: Sequence[float]) -> float:
    return sum(scores)


@mean.bug("POL-2", "the mean is taken by integer division")
def score_in_integers(scores: Sequence[float]) -> float:
    return sum(scores) // len(scores)


@mean.bug("POL-2", "the score is the last episode's alone")
def score_of_the_last_episode(scores: Sequence[float]) -> float:
    return scores[-1]


@mean.choice("POL-2", "the score is the median of the episodes, not their mean")
def score_is_the_median(scores: Sequence[float]) -> float:
    return float(np.median(scores))


@mean.choice("POL-2", "the score is the worst episode's, not the mean")
def score_is_the_worst(scores: Sequence[float]) -> float:
    return min(scores)
