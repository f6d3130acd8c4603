"""The exact value of going right with probability p in the short corridor."""

import math

from rlref.core.corridor import START


def state_values(p: float, q: float) -> tuple[float, float, float]:
    """The solution, for 0 < p < 1 and q = 1 − p, of the three Bellman equations

        V0 = −1 + p·V1 + q·V0
        V1 = −1 + p·V0 + q·V2
        V2 = −1 + p·0  + q·V1

    A numerical solve loses every digit as p nears 0; the closed form loses none (COR-5).
    """
    return -2 * (2 - p) / (p * q), -(3 - p) / (p * q), -3 / p


def policy_value(p: float, q: float) -> float:
    """The value of going right with chance p and left with chance q."""
    if p == 0 or q == 0:
        return -math.inf  # a deterministic policy never arrives (COR-4)
    return state_values(p, q)[START]


def exact_value(p: float) -> float:
    """The expected return from the start (COR-3)."""
    return policy_value(p, 1 - p)


def optimal_policy() -> tuple[float, float]:
    """The best p, which is the root of p² − 4p + 2 below 1, and its value (COR-6)."""
    p = 2 - math.sqrt(2)
    return p, exact_value(p)


def epsilon_greedy_values(epsilon: float = 0.1) -> tuple[float, float]:
    """The values of the only two ε-greedy policies: mostly right, then mostly left (COR-7)."""
    slip = epsilon / 2
    # Both chances are passed, as 1 − (1 − slip) would lose the digits of a small slip.
    return policy_value(1 - slip, slip), policy_value(slip, 1 - slip)
