"""The way in for an environment: from what the user named to the evidence about it."""

from typing import Any

import gymnasium

from rlref.conformance.evidence import DEFAULT_TIMEOUT, Evidence, Search
from rlref.conformance.gym import trials as gym_trials
from rlref.conformance.gym.flight import FlightPlan, fly
from rlref.conformance.gym.hosted import hosted_flight
from rlref.conformance.gym.opening import open_env
from rlref.conformance.selection import GYM


def observe(target: Any, num_envs: int | None, search: Search) -> Evidence:
    offered = {(clause, GYM) for clause in gym_trials.CLAUSES}
    evidence = Evidence("float32", offered, [])
    if not any(search.selection.includes(*pair) for pair in offered):
        return evidence
    search.progress("steering the pole")
    samples_starts = search.selection.includes("RAND-1", GYM)
    plan = FlightPlan(search.seed, search.effort, num_envs, samples_starts)
    if isinstance(target, str) and not registered_here(target):
        flight = hosted_flight(target, plan, search.timeout or DEFAULT_TIMEOUT)
    else:
        flight = fly(open_env(target, num_envs), plan)
    trials = gym_trials.flight_trials(flight, search.effort, samples_starts)
    evidence.trials = [trial for trial in trials if search.selection.includes(trial.clause, GYM)]
    if not any(trial.failed for trial in evidence.trials):
        evidence.notes = list(gym_trials.coverage(flight))
    if not flight.is_vector or flight.num_envs == 1:
        evidence.offered.remove(("ENV-3", GYM))
    return evidence


def registered_here(name: str) -> bool:
    """Whether the caller registered this id, in which case a new process would not know it."""
    spec = gymnasium.registry.get(name)
    return spec is not None and not str(spec.entry_point).startswith("gymnasium.")
