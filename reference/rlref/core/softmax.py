"""The softmax policy over two actions, with preferences θ = (θ_left, θ_right)."""

import math

from rlref.core.notation import LEFT, RIGHT, Action
from rlref.core.randomness import Draws

Preferences = tuple[float, float]


def softmax_prob_right(theta: Preferences) -> float:
    """π(right) (SOFT-1). Taking off the larger preference prevents overflow (SOFT-3)."""
    largest = max(theta)
    e_left, e_right = math.exp(theta[LEFT] - largest), math.exp(theta[RIGHT] - largest)
    return e_right / (e_left + e_right)


def score_function(theta: Preferences, action: Action) -> Preferences:
    """The gradient of log π(action) in θ, which is e_a − π (SOFT-2)."""
    p = softmax_prob_right(theta)
    e_a = (1.0, 0.0) if action == LEFT else (0.0, 1.0)
    return e_a[LEFT] - (1 - p), e_a[RIGHT] - p


def sample_action(p_right: float, rng: Draws) -> Action:
    """One draw decides: right when it is below π(right) (SOFT-4)."""
    return RIGHT if rng.random() < p_right else LEFT
