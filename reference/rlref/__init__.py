"""Ground truth for classic reinforcement-learning algorithms, and a gate for their ports."""

from rlref.cli import ending

# The command starts with this file, and may be stopped or fail during the imports below.
if ending.is_the_command():
    ending.take_charge()

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

from rlref import theory
from rlref.core.annealing import Iteration
from rlref.core.corridor import MAX_STEPS
from rlref.core.cross_entropy import Generation
from rlref.public import (
    annealed_search,
    cartpole_observe,
    cartpole_reset,
    cartpole_step,
    cartpole_timed_step,
    corridor_rollout,
    corridor_step,
    cross_entropy_method,
    cross_entropy_search,
    discounted_returns,
    epsilon_greedy_values,
    evaluate_policy,
    exact_value,
    linear_policy,
    metropolis_annealing,
    metropolis_search,
    optimal_policy,
    reinforce_cartpole,
    reinforce_cartpole_update,
    reinforce_corridor,
    reinforce_update,
    score_function,
    simulated_annealing,
    softmax_prob_right,
    standard_normal,
)
from rlref.public.randomness import Tape

if TYPE_CHECKING:
    from rlref import studies
    from rlref.auditing.running import assert_sound, audit
    from rlref.conformance.gate import assert_conforms, check
    from rlref.conformance.targets.errors import UsageError
    from rlref.conformance.verdict.result import Result
else:
    # The gate and the studies are slow to import, so they load on first use.
    ON_DEMAND = {
        "check": "conformance.gate",
        "assert_conforms": "conformance.gate",
        "audit": "auditing.running",
        "assert_sound": "auditing.running",
        "Result": "conformance.verdict.result",
        "UsageError": "conformance.targets.errors",
    }

    def __getattr__(name):
        if name == "studies":
            return import_module("rlref.studies")
        if name in ON_DEMAND:
            return getattr(import_module(f"rlref.{ON_DEMAND[name]}"), name)
        raise AttributeError(f"module 'rlref' has no attribute {name!r}")


CORRIDOR_ID = "rlref/ShortCorridor-v0"
gymnasium.register(
    CORRIDOR_ID, "rlref.public.environments:CorridorEnv", max_episode_steps=MAX_STEPS
)

__all__ = [
    "CORRIDOR_ID",
    "Generation",
    "Iteration",
    "Result",
    "Tape",
    "UsageError",
    "annealed_search",
    "assert_conforms",
    "assert_sound",
    "audit",
    "cartpole_observe",
    "cartpole_reset",
    "cartpole_step",
    "cartpole_timed_step",
    "check",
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
    "studies",
    "theory",
]
