"""Samples whose shape can be measured, as a witness."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.witness import Part, Witness
from rlref.conformance.subjects.shared.stages import Alternative, Deviation, Model
from rlref.core.notation import Array


class Samples(Witness):
    """A shape counts only if every comparison passes with it."""

    def __init__(
        self,
        operation: str,
        comparisons: Sequence[Comparison],
        rows: Array,
        measure: Callable[[Array], Iterator[Deviation]],
        against: Callable[[Model], Sequence[Comparison]],
    ) -> None:
        self.operation, self.comparisons, self.rows = operation, comparisons, rows
        self.measure, self.against = measure, cache(against)

    def alternatives(self) -> Sequence[Alternative]:
        return ()

    def measured(self, model: Model) -> Iterator[Sequence[Deviation]]:
        return ([each] for each in self.measure(self.rows))

    def distance(self, model: Model, most: float = math.inf) -> float:
        return float(bool(self.residue(model)))

    def broken(self, model: Model) -> set[Part]:
        return (
            {Part(each.clause, "") for each in self.comparisons} if self.residue(model) else set()
        )

    def residue(self, model: Model) -> Sequence[Comparison]:
        return [each for each in self.against(model) if each.failed]
