"""Closed forms for the corridor with no cap on an episode's length."""

import math

from rlref.public.arguments import fraction, proper_fraction


def return_variance(p: float) -> float:
    """The variance of an episode's return, which is infinite for a deterministic policy."""
    p = fraction("p", p)
    pq = p * (1 - p)
    if pq == 0:
        return math.inf
    return 2 * (6 - 9 * p + 6 * p**2 - p**3) / pq / pq


def value_gradient(p: float) -> float:
    """The derivative of the value in θ_right: dV/dp times p·(1 − p)."""
    p = proper_fraction("p", p)
    return 2 * (p**2 - 4 * p + 2) / (p * (1 - p))
