"""From what the user named to the evidence about that environment."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from rlref.conformance.evidence.environments.driving.phases import (
    Drive,
    Plan,
    drive,
    run_in_this_process,
)
from rlref.conformance.evidence.environments.driving.worker import run_in_a_worker
from rlref.conformance.evidence.environments.judging.comparisons import Judge
from rlref.conformance.evidence.environments.judging.coverage import coverage_notes
from rlref.conformance.evidence.environments.judging.requirements import REQUIREMENTS, unreached
from rlref.conformance.evidence.environments.judging.witnesses import witnesses
from rlref.conformance.evidence.evidence import Evidence, Options
from rlref.conformance.subjects.accepted import model_for
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.usage import GYM
from rlref.conformance.targets.environments.adapters.protocol import Stateful
from rlref.conformance.targets.environments.environment import OF_SEEDS
from rlref.conformance.targets.environments.opening import find_spec, is_factory, is_portable
from rlref.conformance.targets.errors import PortBroke, UsageError
from rlref.conformance.targets.functions.process import ProcessPort
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.worker import DEFAULT_TIMEOUT


def environment_evidence(target: Any, num_envs: int | None, options: Options) -> Evidence:
    evidence = Evidence(FLOAT32.name, {(clause, GYM) for clause in REQUIREMENTS}, [])
    selected = {clause for clause in REQUIREMENTS if options.selection.includes(clause, GYM)}
    if not selected:
        return evidence
    options.progress(f"steering the {GYM}")
    plan = Plan(
        model_for(options.accepted, GYM),
        options.seed,
        options.effort,
        num_envs,
        "RAND-1" in selected,
    )
    driven = drive_target(target, plan, options.timeout)
    if not driven.summary.description:  # it would not load, so there is nothing else to report
        (breakage,) = driven.breakages
        raise PortBroke(breakage.what, breakage.last_request, breakage.log)
    evidence.breakages = driven.breakages
    moot = driven.summary.cannot_show | ({"ENV-3"} if driven.summary.num_envs == 1 else set())
    evidence.offered -= {(clause, GYM) for clause in moot}
    selected -= moot
    with np.errstate(all="ignore"):
        judge = Judge(driven)
        comparisons = list(judge.comparisons())
        evidence.witnesses = witnesses(judge)
        evidence.unjudged = list(unreached(driven, comparisons, selected))
        evidence.notes = [
            driven.summary.description,
            f"its interface is {driven.summary.convention}",
            *coverage_notes(driven),
        ]
    if moot >= OF_SEEDS:
        evidence.notes.append(f"it takes no seed, so {', '.join(sorted(OF_SEEDS))} do not apply")
    evidence.comparisons = [each for each in comparisons if each.clause in selected]
    return evidence


def stateful_evidence(port: Supervisor, options: Options) -> Evidence:
    """Of a program's `env_reset` and `env_step`. It has its own time limit for each reply."""
    process = port.port
    assert isinstance(process, ProcessPort), "only a greeting declares those"
    return environment_evidence(lambda: Stateful(process), None, replace(options, timeout=None))


def drive_target(target: Any, plan: Plan, timeout: float | None) -> Drive:
    if isinstance(target, str):
        target = find_spec(target) or target  # as it is registered here, not in a new process
    if isinstance(target, str) or (isinstance(target, EnvSpec) and is_portable(target)):
        attempt = partial(run_in_a_worker, target, plan, timeout or DEFAULT_TIMEOUT)
        return drive(attempt, plan, can_restart=True)
    if timeout is not None:
        raise UsageError(
            "timeout cannot apply to an environment that runs in this process;"
            " name it as FILE.py:factory or module:Id, and it gets a process of its own"
        )
    can_restart = isinstance(target, EnvSpec) or is_factory(target)
    return drive(partial(run_in_this_process, target, plan), plan, can_restart)
