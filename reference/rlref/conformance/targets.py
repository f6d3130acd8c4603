"""The three ways in, each ending in the same thing: trials."""

import os
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from rlref.conformance.checks.exact import exact_trials
from rlref.conformance.checks.samplings import SAMPLINGS, sampled_trial
from rlref.conformance.evidence import Evidence, Search
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.ports.channel import Channel
from rlref.conformance.ports.hosted import hosted_module
from rlref.conformance.ports.module import ModulePort
from rlref.conformance.ports.port import Port
from rlref.conformance.ports.process import ProcessPort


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
