"""The REINFORCE rule (Sutton and Barto, sections 13.3 and 13.4), for any environment."""

from rlref.core.notation import Action, Vector
from rlref.core.softmax import Preferences, score_function


def discounted_returns(rewards: Vector, gamma: float) -> list[float]:
    """G_t = r_t + γ·G_{t+1} for every step, worked out from the last step back (REIN-1)."""
    g = 0.0
    returns = [0.0] * len(rewards)
    for t in range(len(rewards) - 1, -1, -1):
        g = rewards[t] + gamma * g
        returns[t] = g
    return returns


def preference_change(
    preferences: Preferences, action: Action, advantage: float, alpha_theta: float
) -> Preferences:
    """α_θ·(G − w)·∇log π(action): what one step adds to each preference (REIN-3)."""
    score_left, score_right = score_function(preferences, action)
    step = alpha_theta * advantage
    return step * score_left, step * score_right
