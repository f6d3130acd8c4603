"""The way in for an environment: from what the user named to the evidence about it."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from rlref.conformance.evidence.environments.coverage import coverage_notes
from rlref.conformance.evidence.environments.flight import Flight, FlightPlan, fly, fly_here
from rlref.conformance.evidence.environments.hosted import fly_hosted
from rlref.conformance.evidence.environments.trials import CLAUSES, flight_comparisons
from rlref.conformance.evidence.environments.unreached import unreached
from rlref.conformance.evidence.evidence import DEFAULT_TIMEOUT, Evidence, Options
from rlref.conformance.evidence.selection import GYM
from rlref.conformance.targets.environments.opening import find_spec, is_factory, open_env
from rlref.conformance.targets.errors import PortBroke, UsageError


def observe(target: Any, num_envs: int | None, options: Options) -> Evidence:
    evidence = Evidence("float32", {(clause, GYM) for clause in CLAUSES}, [])
    selected = {clause for clause in CLAUSES if options.selection.includes(clause, GYM)}
    if not selected:
        return evidence
    options.progress("steering the pole")
    plan = FlightPlan(options.seed, options.effort, num_envs, "RAND-1" in selected)
    flight = fly_target(target, plan, options.timeout)
    if not flight.summary.subject:  # it would not load, so there is nothing else to report
        (breakage,) = flight.breakages
        raise PortBroke(breakage.what, breakage.last_request, breakage.log)
    evidence.breakages = flight.breakages
    if flight.summary.num_envs == 1:
        evidence.offered.remove(("ENV-3", GYM))
        selected.discard("ENV-3")
    with np.errstate(all="ignore"):
        comparisons = list(flight_comparisons(flight))
        evidence.unjudged = list(unreached(flight, comparisons, selected))
        evidence.notes = [f"the class is {flight.summary.subject}", *coverage_notes(flight)]
    evidence.comparisons = [
        comparison for comparison in comparisons if comparison.clause in selected
    ]
    return evidence


def fly_target(target: Any, plan: FlightPlan, timeout: float | None) -> Flight:
    if isinstance(target, str):
        target = find_spec(target) or target  # as it is registered here, not in a new process
    if isinstance(target, str) or (isinstance(target, EnvSpec) and can_be_hosted(target)):
        return fly(partial(fly_hosted, target, plan, timeout or DEFAULT_TIMEOUT), plan, True)
    if timeout is not None:
        raise UsageError(
            "timeout cannot apply to an environment that runs in this process;"
            " name it as FILE.py:factory or module:Id, and it gets a process of its own"
        )
    can_restart = isinstance(target, EnvSpec) or is_factory(target)
    return fly(partial(fly_here, partial(open_env, target, plan.num_envs), plan), plan, can_restart)


def can_be_hosted(spec: EnvSpec) -> bool:
    """Whether a registration names only Gymnasium's code and plain values, as any process has."""
    points = [spec.entry_point, spec.vector_entry_point]
    points += [wrapper.entry_point for wrapper in spec.additional_wrappers]
    arguments = [spec.kwargs, *(wrapper.kwargs or {} for wrapper in spec.additional_wrappers)]
    values = [value for each in arguments for value in each.values()]
    return all(
        point is None or (isinstance(point, str) and point.startswith("gymnasium."))
        for point in points
    ) and all(value is None or type(value) in (bool, int, float, str) for value in values)
