"""The softmax policy over two actions, with preferences θ = (θ_left, θ_right)."""

import math

from rlref.core.actions import ACTIONS, LEFT, RIGHT, Action
from rlref.core.arguments import Vector, one_of, vector
from rlref.core.randomness import Draws

Preferences = tuple[float, float]


def softmax_prob_right(theta: Vector) -> float:
    """π(right) = exp(θ_right) / (exp(θ_left) + exp(θ_right)) (SOFT-1)."""
    left, right = vector("theta", theta, 2)
    # Shifting by the larger preference prevents overflow (SOFT-3), and makes its own term 1.
    e_smaller = math.exp(-abs(left - right))
    e_left, e_right = (1.0, e_smaller) if left > right else (e_smaller, 1.0)
    return e_right / (e_left + e_right)


def score_function(theta: Vector, action: Action) -> Preferences:
    """The gradient of log π(action) in θ, which is e_a − π (SOFT-2)."""
    p = softmax_prob_right(theta)
    e_left, e_right = (1.0, 0.0) if one_of("action", action, ACTIONS) == LEFT else (0.0, 1.0)
    return e_left - (1 - p), e_right - p


def sample_action(p_right: float, rng: Draws) -> Action:
    """One draw decides: right when it is below π(right) (SOFT-4)."""
    return RIGHT if rng.random() < p_right else LEFT
