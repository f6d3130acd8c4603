"""The frozen record of a check. Every report is a view of it, and the JSON report is all of it."""

from typing import Literal

from msgspec import Struct

from rlref.conformance.evidence.records import Cause, Example, Narrowing, Sample, Unjudged
from rlref.conformance.targets.errors import Breakage

Verdict = Literal["conforms", "does not conform", "broke", "undecided"]
EXIT_STATUS: dict[Verdict, int] = {"conforms": 0, "does not conform": 1, "broke": 3, "undecided": 4}
Status = Literal["pass", "fail", "warn", "known"]  # the last is only in reports from release 0.1.0
# A finding is stale if an accepted deviation no longer holds.
Kind = Literal["bug", "unexplained", "stale", "choice"]


class Check(Struct, frozen=True):
    """One clause, held against one operation."""

    clause: str
    level: str
    operation: str
    cases: int
    failed: int
    status: Status


class Finding(Struct, frozen=True):
    """A root cause, with the failed checks that it explains or that may follow from it."""

    clause: str
    title: str
    status: Status
    operation: str
    example: Example
    causes: tuple[Cause, ...]
    explained: tuple[Check, ...]
    downstream: tuple[Check, ...]
    replay: str
    kind: Kind | None = None  # None only in reports from release 0.1.0
    ruled_out: tuple[str, ...] = ()  # the names that were tried for an unexplained finding
    nearest: tuple[str, ...] = ()  # deviations that come nearer its answers, but do not give them


class Audit(Struct, frozen=True):
    """What a training script was seen to compute."""

    computes: str = ""  # empty unless it was identified
    nearest: str = ""  # the estimator that came closest, if none fits
    updates: int = 0
    steps: int = 0


class Result(Struct, frozen=True, kw_only=True):
    """The report of one run of `rlref check` or `rlref audit`."""

    format_version: Literal[1, 2] = 1  # 2 only for the verdict that version 1 does not have
    rlref_version: str
    target: str
    seed: int
    effort: int
    verdict: Verdict
    precision: str = ""
    checks: tuple[Check, ...] = ()
    findings: tuple[Finding, ...] = ()
    samples: tuple[Sample, ...] = ()
    left_out: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    breakage: Breakage | None = None
    later_breakages: tuple[Breakage, ...] = ()
    not_judged: tuple[Unjudged, ...] = ()
    accepted: tuple[Cause, ...] = ()  # the deviations that the port was held to
    narrowed: tuple[Narrowing, ...] = ()
    audit: Audit | None = None

    @property
    def breakages(self) -> tuple[Breakage, ...]:
        return (self.breakage, *self.later_breakages) if self.breakage else ()

    @property
    def verdict_in_words(self) -> str:
        words = {"conforms": "sound", "does not conform": "not sound"} if self.audit else {}
        return words.get(self.verdict, self.verdict)

    @property
    def conforms(self) -> bool:
        return self.verdict == "conforms"

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]
