"""What a way in is asked to do, and what it brings back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.records import Narrowing, Unjudged
from rlref.conformance.evidence.selection import Selection
from rlref.conformance.evidence.witness import Witness
from rlref.conformance.subjects.accepted import Line
from rlref.conformance.targets.errors import Breakage

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    """What to hold the target to, how hard to look, and at what."""

    accepted: Sequence[Line]
    selection: Selection
    seed: int
    effort: int
    timeout: float | None  # None if the user gave none
    progress: Progress


@dataclass
class Evidence:
    precision: str
    offered: set[tuple[str, str]]  # every (clause, operation) that this port could be tried on
    left_out: list[str]
    comparisons: list[Comparison] = field(default_factory=list)
    witnesses: list[Witness] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # A pair that is listed here can still fail, but it cannot pass.
    unjudged: list[Unjudged] = field(default_factory=list)
    breakages: list[Breakage] = field(default_factory=list)
    narrowed: list[Narrowing] = field(default_factory=list)

    def add(self, other: "Evidence") -> None:
        self.offered |= other.offered
        self.comparisons += other.comparisons
        self.witnesses += other.witnesses
        self.notes += other.notes
        self.unjudged += other.unjudged
        self.breakages += other.breakages
