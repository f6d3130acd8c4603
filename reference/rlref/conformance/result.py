"""The frozen record of a check. Every report is a view of it, and the JSON report is all of it."""

from typing import Literal

from msgspec import Struct

Verdict = Literal["conforms", "does not conform", "broke", "undecided"]
EXIT_STATUS: dict[Verdict, int] = {"conforms": 0, "does not conform": 1, "broke": 3, "undecided": 4}
Status = Literal["pass", "fail", "warn", "known"]


class Example(Struct, frozen=True):
    """One wrong answer. Numbers are text, because JSON has neither NaN nor infinity."""

    inputs: dict[str, str]
    field: str
    expected: str
    actual: str
    tolerance: str
    request: str = ""


class Check(Struct, frozen=True):
    """One clause, held against one operation."""

    clause: str
    level: str
    operation: str
    cases: int
    failed: int
    status: Status


class Cause(Struct, frozen=True):
    """A change to the reference that reproduces the port's answers, or a hint that they give."""

    name: str
    advice: str
    variant: bool = False
    statistical: bool = False  # it gives a sample like the port's, as others might too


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


class Sample(Struct, frozen=True):
    """A sample, and the gap between cumulative distributions that it is all but sure to detect."""

    name: str
    operation: str
    size: int
    detectable_gap: float


class Unjudged(Struct, frozen=True):
    """A clause that has not passed in this operation, because the check could not show it."""

    clause: str
    operation: str
    reason: str
    undecided: bool = True  # false if out of this way in's reach, or hidden by a reported failure


class Breakage(Struct, frozen=True):
    what: str
    last_request: str
    log: str


class Result(Struct, frozen=True, kw_only=True):
    """The report of one run of `rlref check`."""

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

    @property
    def breakages(self) -> tuple[Breakage, ...]:
        return (self.breakage, *self.later_breakages) if self.breakage else ()

    @property
    def conforms(self) -> bool:
        return self.verdict == "conforms"

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]
