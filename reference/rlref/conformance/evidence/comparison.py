"""A comparison: one clause, held against the evidence from one operation."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.subjects.shared.stages import Deviation, Model


@dataclass(eq=False)
class Comparison(ABC):
    clause: str
    operation: str
    cases: int
    failed: int

    @abstractmethod
    def example(self) -> Example:
        """The clearest of the failures."""

    def suspects(self) -> frozenset[str]:
        """The clauses whose breach could show here."""
        return frozenset()

    def reproduced_by(self, model: Model) -> bool:
        """Whether this model gives the port's answers, right ones and wrong."""
        return False

    def fitted(self) -> Iterator[Deviation]:
        """Deviations whose numbers are fitted to the port's answers."""
        return iter(())

    def hint(self) -> Cause | None:
        """What the failures show by themselves, when no model reproduces them."""
        return None

    @property
    def is_statistical(self) -> bool:
        """Whether a model can only be said to resemble it."""
        return False

    @property
    def needs_a_sample(self) -> bool:
        """Whether its failures are single draws, whose cause only a sample of them can show."""
        return False


@dataclass(eq=False)
class PlainComparison(Comparison):
    """One whose example says all that there is to say."""

    shown: Example | None

    def example(self) -> Example:
        assert self.shown is not None, "only a comparison that failed is asked for an example"
        return self.shown
