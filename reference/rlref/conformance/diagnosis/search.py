"""The search for a model that reproduces a port's answers, one deviation from the oracle's."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.conformance.subjects.table import DEVIATIONS

MOST_CAUSES = 3


class Explanation(NamedTuple):
    deviations: list[Deviation]  # the evidence cannot tell these apart
    explained: list[Comparison]


def explanation(
    comparison: Comparison, failed: Sequence[Comparison], passed: Sequence[Comparison], model: Model
) -> Explanation | None:
    """The deviations that reproduce `comparison` and the most other failures."""
    changed = cache(model.also)

    def explains(deviation: Deviation, other: Comparison) -> bool:
        return deviation.clause in other.suspects() and other.reproduced_by(changed(deviation))

    def clashes(deviation: Deviation) -> int:
        """How many of the port's right answers speak against it."""
        return sum(
            not other.reproduced_by(changed(deviation))
            for other in passed
            if other.is_statistical == comparison.is_statistical
            and deviation.clause in other.suspects()
        )

    found = [deviation for deviation in DEVIATIONS.values() if explains(deviation, comparison)]
    if not found:
        fitting = (each for each in comparison.fitted() if comparison.reproduced_by(changed(each)))
        found = list(itertools.islice(fitting, 1))
    if not found:
        return None

    reach = {
        deviation: [other for other in failed if other is comparison or explains(deviation, other)]
        for deviation in found
    }
    widest = max(reach.values(), key=len)
    found = [deviation for deviation in found if reach[deviation] == widest]
    if len(found) > 1:
        counts = {deviation: clashes(deviation) for deviation in found}
        found = [deviation for deviation in found if counts[deviation] == min(counts.values())]
    return Explanation(found, widest) if len(found) <= MOST_CAUSES else None
