"""The algorithms as `rlref` exports them. Each checks its arguments, once, and calls `core`."""

from rlref.core.corridor_value import optimal_policy
from rlref.public.cartpole import (
    cartpole_observe,
    cartpole_reset,
    cartpole_step,
    cartpole_timed_step,
    evaluate_policy,
    linear_policy,
)
from rlref.public.corridor import corridor_step, epsilon_greedy_values, exact_value
from rlref.public.reinforce import (
    corridor_rollout,
    discounted_returns,
    reinforce_cartpole,
    reinforce_cartpole_update,
    reinforce_corridor,
    reinforce_update,
    score_function,
    softmax_prob_right,
)
from rlref.public.searches import (
    annealed_search,
    cross_entropy_method,
    cross_entropy_search,
    metropolis_annealing,
    metropolis_search,
    simulated_annealing,
    standard_normal,
)

__all__ = [
    "annealed_search",
    "cartpole_observe",
    "cartpole_reset",
    "cartpole_step",
    "cartpole_timed_step",
    "corridor_rollout",
    "corridor_step",
    "cross_entropy_method",
    "cross_entropy_search",
    "discounted_returns",
    "epsilon_greedy_values",
    "evaluate_policy",
    "exact_value",
    "linear_policy",
    "metropolis_annealing",
    "metropolis_search",
    "optimal_policy",
    "reinforce_cartpole",
    "reinforce_cartpole_update",
    "reinforce_corridor",
    "reinforce_update",
    "score_function",
    "simulated_annealing",
    "softmax_prob_right",
    "standard_normal",
]
