"""The REINFORCE rule (Sutton and Barto, sections 13.3 and 13.4), for any environment."""

from rlref.core.actions import Action
from rlref.core.arguments import Vector, fraction, vector
from rlref.core.softmax import Preferences, score_function


def discounted_returns(rewards: Vector, gamma: float) -> list[float]:
    """G_t = r_t + γ·G_{t+1} for every step, worked out from the last step back (REIN-1)."""
    gamma = fraction("gamma", gamma)
    returns = []
    g = 0.0
    for reward in vector("rewards", rewards)[::-1]:
        g = reward + gamma * g
        returns.append(g)
    return returns[::-1]


def reinforce_step(
    preferences: Preferences, w: float, action: Action, g: float, alpha_theta: float, alpha_w: float
) -> tuple[float, float, float]:
    """One step's change to each preference, α_θ·(G − w)·(e_a − π), and the new w (REIN-3)."""
    advantage = g - w  # taken before w moves (REIN-5)
    score_left, score_right = score_function(preferences, action)
    step = alpha_theta * advantage
    return step * score_left, step * score_right, w + alpha_w * advantage
