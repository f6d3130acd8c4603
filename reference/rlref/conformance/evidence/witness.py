"""A witness: what one operation showed, in a form against which any model can be tried."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.stages import Alternative, Deviation, Model
from rlref.conformance.subjects.usage import alternatives_of


class Part(NamedTuple):
    """One field of the answers, under one clause."""

    clause: str
    field: str


class Witness(ABC):
    """A search tries its models on a few telling cases. Only `residue` sees all the evidence."""

    operation: str
    comparisons: Sequence[Comparison]  # against the oracle
    # It saw the draws of the port's own generator, whose order and number are the port's affair.
    has_own_draws = False
    # It may speak only if the operation's first witness has left something unexplained.
    is_a_second_opinion = False
    certain: Sequence[Deviation] = ()  # those that only `completed` tries, and so shows by itself

    @property
    def is_costly(self) -> bool:
        """Whether its answers take long episodes."""
        return False

    def alternatives(self) -> Sequence[Alternative]:
        return alternatives_of(self.operation)

    @abstractmethod
    def distance(self, model: Model, most: float = math.inf) -> float:
        """How far the model's answers are from the port's. Past `most` it need not be exact."""

    def whole_distance(self, model: Model, most: float = math.inf) -> float:
        """The same over all the evidence."""
        return sum(each.failed for each in self.residue(model))

    @abstractmethod
    def broken(self, model: Model) -> set[Part]:
        """What the model gets wrong in the telling cases."""

    @abstractmethod
    def residue(self, model: Model) -> Sequence[Comparison]:
        """The comparisons that still fail against this model. Their cases become telling ones."""

    def needs(self, model: Model, deviation: Deviation) -> bool:
        """Whether the port would fail if it were held to the model less this deviation."""
        return bool(self.residue(model.without(deviation)))

    def promises(self, model: Model, other: Model) -> bool:
        """A quick guess at whether the other model is worth measuring beside this one."""
        return True

    def measured(self, model: Model) -> Iterator[Sequence[Deviation]]:
        """Deviations whose numbers are fitted to what the model leaves unexplained."""
        return iter(())

    def completed(self, model: Model) -> Model:
        """The model with any deviations that are too costly for the search to try at each step."""
        return model

    def example(self, comparison: Comparison, model: Model, deviation: Deviation) -> Example:
        """A failure that shows this one of the model's deviations."""
        return comparison.example()
