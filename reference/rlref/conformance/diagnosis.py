"""From failed trials to root causes. A cause is named only where it reproduces the answers."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rlref.conformance.checks.sampled import SampledTrial
from rlref.conformance.clauses import foundations
from rlref.conformance.faults.fault import Fault, catalogue
from rlref.conformance.fitting import fitted_faults
from rlref.conformance.result import Cause
from rlref.conformance.trial import Trial

MOST_CAUSES = 3


@dataclass
class Root:
    """A root cause: the trials that it is shown to explain, and those that may follow from it."""

    clause: str
    causes: list[Cause]
    explained: list[Trial]
    downstream: list[Trial] = field(default_factory=list)

    @property
    def shown(self) -> Trial:
        """The trial to take the example from: one of the cause's own clause, if there is one."""
        return min(self.explained, key=lambda trial: trial.clause != self.clause)


@cache
def depth(clause: str) -> int:
    return len(foundations(clause))


def best_suspects(
    trial: Trial, failed: Sequence[Trial], passed: Sequence[Trial]
) -> tuple[list[Fault], list[Trial]]:
    """The faults that reproduce `trial` and the most other failures, and those failures."""

    def explains(fault: Fault, other: Trial) -> bool:
        return fault.clause in other.suspects() and other.reproduced_by(fault)

    faults = [fault for fault in catalogue().values() if explains(fault, trial)]
    if not faults:
        fitted = fitted_faults(trial.clause, trial.steps())
        faults = list(itertools.islice(filter(trial.reproduced_by, fitted), 1))
    if not faults:
        return [], []
    reach = {f: [t for t in failed if t is trial or explains(f, t)] for f in faults}
    widest = max(reach.values(), key=len)
    faults = [fault for fault in faults if reach[fault] == widest]
    if len(faults) > 1:  # the port's right answers may still tell them apart
        is_sampled = isinstance(trial, SampledTrial)
        kindred = [other for other in passed if isinstance(other, SampledTrial) == is_sampled]
        clashes = {
            f: sum(f.clause in t.suspects() and not t.reproduced_by(f) for t in kindred)
            for f in faults
        }
        faults = [fault for fault in faults if clashes[fault] == min(clashes.values())]
    return (faults, widest) if len(faults) <= MOST_CAUSES else ([], [])


def diagnose(trials: Sequence[Trial]) -> list[Root]:
    """Root causes, the most basic first."""
    passed = [trial for trial in trials if not trial.failed]
    waiting = sorted((trial for trial in trials if trial.failed), key=lambda t: depth(t.clause))
    roots: list[Root] = []
    while waiting:
        trial = waiting[0]
        above = next((root for root in roots if follows(trial, root)), None)
        # A sample tells too little to name a second cause beside one that is already known.
        if above and isinstance(trial, SampledTrial) and not is_unexplained_range(above):
            faults, explained = list[Fault](), list[Trial]()
        else:
            with np.errstate(all="ignore"):
                faults, explained = best_suspects(trial, waiting, passed)
        if faults:
            sampled = isinstance(trial, SampledTrial)
            causes = [Cause(fault.name, fault.advice, fault.variant, sampled) for fault in faults]
            roots.append(Root(faults[0].clause, causes, explained))
            if above and is_unexplained_range(above):
                roots.remove(above)
                roots[-1].downstream += above.explained + above.downstream
        elif above:
            above.downstream.append(trial)
        elif (hint := trial.hint()) and (kin := next((r for r in roots if hint in r.causes), None)):
            kin.downstream.append(trial)
        else:
            roots.append(Root(trial.clause, [hint] if hint else [], [trial]))
        waiting = [other for other in waiting[1:] if other not in explained]
    return roots


def follows(trial: Trial, root: Root) -> bool:
    broken = {root.clause, *(other.clause for other in root.explained)}
    return not broken.isdisjoint(foundations(trial.clause))


def is_unexplained_range(root: Root) -> bool:
    """Starts out of range have no cause of their own to find; a sample of them may have."""
    return not root.causes and not root.explained[0].suspects() and root.clause == "CART-6"
