"""A comparison: one clause, held against the evidence from one operation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.faults.fault import Fault
from rlref.core.arguments import Array


class Steps(NamedTuple):
    """CartPole steps that a port made, with a row for each component of the state."""

    before: Array
    actions: Array
    after: Array
    tolerances: Array
    terminated: NDArray[np.bool_]


@dataclass(eq=False)
class Comparison(ABC):
    clause: str
    operation: str
    cases: int
    failed: int

    @abstractmethod
    def example(self) -> Example:
        """The clearest of the failures."""

    @abstractmethod
    def suspects(self) -> frozenset[str]:
        """The clauses whose breach could show in this comparison."""

    @abstractmethod
    def reproduced_by(self, fault: Fault) -> bool:
        """Whether a reference with this fault gives the port's answers, right ones and wrong."""

    def steps(self) -> Steps | None:
        """The evidence to fit CartPole's constants to, if this comparison has any."""
        return None

    def hint(self) -> Cause | None:
        """What the failures show by themselves, when no fault reproduces them."""
        return None


@dataclass(eq=False)
class PlainComparison(Comparison):
    """One whose example says all that there is to say."""

    shown: Example | None

    def example(self) -> Example:
        assert self.shown is not None, "only a comparison that failed is asked for an example"
        return self.shown

    def suspects(self) -> frozenset[str]:
        return frozenset()

    def reproduced_by(self, fault: Fault) -> bool:
        return False
