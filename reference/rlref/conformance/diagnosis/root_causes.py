"""From failed comparisons to root causes. A cause is named only where it reproduces the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rlref.conformance.diagnosis.search import Explanation, explanation
from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.records import Cause
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.stages import Model


@dataclass
class Root:
    """A root cause: the comparisons that it explains, and those that may follow from it."""

    clause: str
    causes: list[Cause]
    explained: list[Comparison]
    downstream: list[Comparison] = field(default_factory=list)

    @property
    def awaits_a_sample(self) -> bool:
        return not self.causes and self.explained[0].needs_a_sample

    @property
    def shown(self) -> Comparison:
        """Where the example comes from: the cause's own clause, if that failed."""
        return min(self.explained, key=lambda comparison: comparison.clause != self.clause)


@cache
def depth(clause: str) -> int:
    return len(foundations(clause))


def diagnose(comparisons: Sequence[Comparison], model: Model) -> list[Root]:
    """Why the port differs from the model: root causes, the most basic first."""
    passed = [each for each in comparisons if not each.failed]
    waiting = sorted(
        (each for each in comparisons if each.failed), key=lambda each: depth(each.clause)
    )
    roots: list[Root] = []
    while waiting:
        first = waiting[0]
        above = next((root for root in roots if follows(first, root)), None)
        # A sample tells too little to name a second cause beside one that is already known.
        is_hopeless = above is not None and first.is_statistical and not above.awaits_a_sample
        with np.errstate(all="ignore"):
            found = None if is_hopeless else explanation(first, waiting, passed, model)

        if found:
            roots.append(named_root(found, first.is_statistical))
            if above and above.awaits_a_sample:
                roots.remove(above)
                roots[-1].downstream += above.explained + above.downstream
        elif above:
            above.downstream.append(first)
        else:
            add_unexplained(roots, first)
        waiting = [each for each in waiting[1:] if not (found and each in found.explained)]
    return roots


def named_root(found: Explanation, is_statistical: bool) -> Root:
    causes = [
        Cause(each.name, each.advice, each.is_choice, is_statistical) for each in found.deviations
    ]
    return Root(found.deviations[0].clause, causes, found.explained)


def add_unexplained(roots: list[Root], comparison: Comparison) -> None:
    """Failures that give the same hint are one finding."""
    hint = comparison.hint()
    for root in roots:
        if hint in root.causes:
            root.downstream.append(comparison)
            return
    roots.append(Root(comparison.clause, [hint] if hint else [], [comparison]))


def follows(comparison: Comparison, root: Root) -> bool:
    broken = {root.clause, *(other.clause for other in root.explained)}
    return not broken.isdisjoint(foundations(comparison.clause))
