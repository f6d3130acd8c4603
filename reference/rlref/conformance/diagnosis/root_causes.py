"""From failed comparisons to root causes. A cause is named only where it reproduces the answers."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rlref.conformance.diagnosis.fitting import fitted_faults
from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.records import Cause
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.faults.fault import Fault, catalogue
from rlref.conformance.subjects.shared.clauses import foundations

MOST_CAUSES = 3


@dataclass
class Root:
    """A root cause: the comparisons that it explains, and those that may follow from it."""

    clause: str
    causes: list[Cause]
    explained: list[Comparison]
    downstream: list[Comparison] = field(default_factory=list)

    @property
    def shown(self) -> Comparison:
        """Where the example comes from: the cause's own clause, if that failed."""
        return min(self.explained, key=lambda comparison: comparison.clause != self.clause)


@cache
def depth(clause: str) -> int:
    return len(foundations(clause))


def best_suspects(
    comparison: Comparison, failed: Sequence[Comparison], passed: Sequence[Comparison]
) -> tuple[list[Fault], list[Comparison]]:
    """The faults that reproduce `comparison` and the most other failures, and those failures."""

    def explains(fault: Fault, other: Comparison) -> bool:
        return fault.clause in other.suspects() and other.reproduced_by(fault)

    faults = [fault for fault in catalogue().values() if explains(fault, comparison)]
    if not faults:
        fitted = fitted_faults(comparison.clause, comparison.steps())
        faults = list(itertools.islice(filter(comparison.reproduced_by, fitted), 1))
    if not faults:
        return [], []
    reach = {f: [t for t in failed if t is comparison or explains(f, t)] for f in faults}
    widest = max(reach.values(), key=len)
    faults = [fault for fault in faults if reach[fault] == widest]
    if len(faults) > 1:  # the port's right answers may still tell them apart
        is_sampled = isinstance(comparison, SampleComparison)
        kindred = [other for other in passed if isinstance(other, SampleComparison) == is_sampled]
        clashes = {
            f: sum(f.clause in t.suspects() and not t.reproduced_by(f) for t in kindred)
            for f in faults
        }
        faults = [fault for fault in faults if clashes[fault] == min(clashes.values())]
    return (faults, widest) if len(faults) <= MOST_CAUSES else ([], [])


def diagnose(comparisons: Sequence[Comparison]) -> list[Root]:
    """Root causes, the most basic first."""
    passed = [comparison for comparison in comparisons if not comparison.failed]
    waiting = sorted(
        (comparison for comparison in comparisons if comparison.failed),
        key=lambda t: depth(t.clause),
    )
    roots: list[Root] = []
    while waiting:
        comparison = waiting[0]
        above = next((root for root in roots if follows(comparison, root)), None)
        # A sample tells too little to name a second cause beside one that is already known.
        if above and isinstance(comparison, SampleComparison) and not is_unexplained_range(above):
            faults, explained = list[Fault](), list[Comparison]()
        else:
            with np.errstate(all="ignore"):
                faults, explained = best_suspects(comparison, waiting, passed)
        if faults:
            sampled = isinstance(comparison, SampleComparison)
            causes = [Cause(fault.name, fault.advice, fault.variant, sampled) for fault in faults]
            roots.append(Root(faults[0].clause, causes, explained))
            if above and is_unexplained_range(above):
                roots.remove(above)
                roots[-1].downstream += above.explained + above.downstream
        elif above:
            above.downstream.append(comparison)
        elif (hint := comparison.hint()) and (
            kin := next((r for r in roots if hint in r.causes), None)
        ):
            kin.downstream.append(comparison)
        else:
            roots.append(Root(comparison.clause, [hint] if hint else [], [comparison]))
        waiting = [other for other in waiting[1:] if other not in explained]
    return roots


def follows(comparison: Comparison, root: Root) -> bool:
    broken = {root.clause, *(other.clause for other in root.explained)}
    return not broken.isdisjoint(foundations(comparison.clause))


def is_unexplained_range(root: Root) -> bool:
    """Starts out of range have no cause of their own to find; a sample of them may have."""
    return not root.causes and not root.explained[0].suspects() and root.clause == "CART-6"
