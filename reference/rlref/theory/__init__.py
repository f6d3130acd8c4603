"""Exact answers about the corridor, found without the reference's value formula or sampling."""

from rlref.theory.lengths import capped_gradient, capped_value, length_distribution
from rlref.theory.moments import return_variance, value_gradient

__all__ = [
    "capped_gradient",
    "capped_value",
    "length_distribution",
    "return_variance",
    "value_gradient",
]
