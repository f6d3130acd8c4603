"""The three ways in, each ending in the same thing: trials."""

import os
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import gymnasium

from rlref.conformance.checks.exact import exact_trials
from rlref.conformance.checks.samplings import SAMPLINGS, sampled_trial
from rlref.conformance.gym import trials as gym_trials
from rlref.conformance.gym.flight import FlightPlan, fly
from rlref.conformance.gym.opening import open_env
from rlref.conformance.host import hosted_flight, hosted_module
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.ports.channel import Channel
from rlref.conformance.ports.module import ModulePort
from rlref.conformance.ports.port import Port
from rlref.conformance.ports.process import ProcessPort
from rlref.conformance.selection import GYM, Selection
from rlref.conformance.trial import Trial

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Search:
    """How hard to look, and at what."""

    selection: Selection
    seed: int
    effort: int
    timeout: float
    progress: Progress


@dataclass
class Evidence:
    precision: str
    offered: set[tuple[str, str]]  # every (clause, operation) that this port could be tried on
    left_out: list[str]
    trials: list[Trial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@contextmanager
def command_port(command: Sequence[str], timeout: float) -> Iterator[Port]:
    # Last on the path, so that `rlref serve` is found even where its environment is not activated.
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    with Channel(command, {"PATH": path}) as channel:
        yield ProcessPort(channel, timeout)


def python_port(target: Any, timeout: float) -> AbstractContextManager[Port]:
    if isinstance(target, str | os.PathLike):
        return hosted_module(os.fspath(target), timeout)
    return nullcontext(target if isinstance(target, ModulePort) else ModulePort(target))


def question(port: Port, search: Search) -> Evidence:
    exact, own = port.declaration.exact, port.declaration.own
    offered = {(clause, name) for name in exact for clause in OPERATIONS[name].clauses}
    offered |= {(each.clause, each.operation) for each in SAMPLINGS if each.operation in own}
    left_out = [name for name in OPERATIONS if name not in exact | own]
    evidence = Evidence(port.declaration.precision.name, offered, left_out)
    wanted = {pair for pair in offered if search.selection.includes(*pair)}
    for name, operation in OPERATIONS.items():
        if any((clause, name) in wanted for clause in operation.clauses):
            search.progress(name)
            trials = exact_trials(port, operation, search.seed, search.effort)
            evidence.trials += [trial for trial in trials if (trial.clause, name) in wanted]
    for index, sampling in enumerate(SAMPLINGS):
        if (sampling.clause, sampling.operation) in wanted:
            search.progress(f"sampling {sampling.operation}")
            evidence.trials.append(sampled_trial(port, index, search.seed, search.effort))
    if untaped := [name for name in OPERATIONS if name in own - exact]:
        evidence.notes.append(f"judged statistically only, with no tape: {', '.join(untaped)}")
    return evidence


def observe(target: Any, num_envs: int | None, search: Search) -> Evidence:
    offered = {(clause, GYM) for clause in gym_trials.CLAUSES}
    evidence = Evidence("float32", offered, [])
    if not any(search.selection.includes(*pair) for pair in offered):
        return evidence
    search.progress("steering the pole")
    samples_starts = search.selection.includes("RAND-1", GYM)
    plan = FlightPlan(search.seed, search.effort, num_envs, samples_starts)
    if isinstance(target, str) and not registered_here(target):
        flight = hosted_flight(target, plan, search.timeout)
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
