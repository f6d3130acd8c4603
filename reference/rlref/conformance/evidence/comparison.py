"""A comparison: one clause, held against the evidence from one operation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from rlref.conformance.evidence.records import Cause, Example


@dataclass(eq=False)
class Comparison(ABC):
    clause: str
    operation: str
    cases: int
    failed: int

    @abstractmethod
    def example(self) -> Example:
        """The clearest of the failures."""

    def hint(self) -> Cause | None:
        """What the failures show by themselves, when no model reproduces them."""
        return None

    @property
    def has_another_length(self) -> bool:
        """Whether a run is longer or shorter than is due, from which the rest would follow."""
        return False

    @property
    def is_incidental(self) -> bool:
        """Whether all that is wrong is the count of draws."""
        return False


@dataclass(eq=False)
class PlainComparison(Comparison):
    """One whose example says all that there is to say."""

    shown: Example | None

    def example(self) -> Example:
        assert self.shown is not None, "only a comparison that failed is asked for an example"
        return self.shown
