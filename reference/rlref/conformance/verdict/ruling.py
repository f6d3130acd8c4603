"""From comparisons and their root causes to checks, findings and the gate's own complaints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from rlref.conformance.diagnosis.root_causes import Root
from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.evidence import Evidence
from rlref.conformance.evidence.records import Unjudged
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.evidence.selection import GYM, Selection
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.verdict.known_failures import Entry
from rlref.conformance.verdict.result import Check, Finding, Result, Status, Verdict

GRAVEST_FIRST: tuple[Status, ...] = ("fail", "warn", "known", "pass")


class Demands(NamedTuple):
    """What the user asks of the verdict."""

    required: frozenset[str] = frozenset()
    known: Sequence[Entry] = ()
    strict: bool = False


@dataclass(frozen=True)
class Ruling:
    evidence: Evidence
    roots: Sequence[Root]
    demands: Demands

    def excuses(self, entry: Entry, comparison: Comparison) -> bool:
        """An entry covers the failure that it names, and others shown to have that very cause."""
        return entry.covers(comparison.clause, comparison.operation) or any(
            comparison in root.explained and entry.covers(root.clause, root.shown.operation)
            for root in self.roots
        )

    def status(self, comparison: Comparison) -> Status:
        if not comparison.failed:
            return "pass"
        if any(self.excuses(entry, comparison) for entry in self.demands.known):
            return "known"
        return (
            "fail"
            if self.demands.strict or clauses()[comparison.clause].level == "MUST"
            else "warn"
        )

    def checks(self, comparisons: Sequence[Comparison]) -> tuple[Check, ...]:
        """One check for each clause and operation, however many samples went into it."""
        groups: dict[tuple[str, str], list[Comparison]] = {}
        for comparison in comparisons:
            groups.setdefault((comparison.clause, comparison.operation), []).append(comparison)
        return tuple(
            Check(
                clause,
                clauses()[clause].level,
                operation,
                sum(comparison.cases for comparison in group),
                sum(comparison.failed for comparison in group),
                self.gravest(group),
            )
            for (clause, operation), group in groups.items()
        )

    def not_judged(self) -> tuple[Unjudged, ...]:
        """What was not shown to hold, less what was shown to fail."""
        failed = {
            (comparison.clause, comparison.operation)
            for comparison in self.evidence.comparisons
            if comparison.failed
        }
        first: dict[tuple[str, str], Unjudged] = {}
        for each in self.evidence.unjudged:
            first.setdefault((each.clause, each.operation), each)
        return tuple(each for pair, each in first.items() if pair not in failed)

    def judged_checks(self) -> tuple[Check, ...]:
        unshown = {(each.clause, each.operation) for each in self.not_judged()}
        checks = self.checks(self.evidence.comparisons)
        return tuple(check for check in checks if (check.clause, check.operation) not in unshown)

    def gravest(self, comparisons: Sequence[Comparison]) -> Status:
        return min(map(self.status, comparisons), key=GRAVEST_FIRST.index)

    def findings(self, replay: Callable[[str], str]) -> tuple[Finding, ...]:
        found = [
            Finding(
                root.clause,
                clauses()[root.clause].title,
                self.gravest(root.explained + root.downstream),
                root.shown.operation,
                root.shown.example(),
                tuple(root.causes),
                self.checks(root.explained),
                self.checks(root.downstream),
                replay(root.shown.clause),
            )
            for root in self.roots
        ]
        return tuple(sorted(found, key=lambda finding: GRAVEST_FIRST.index(finding.status)))

    def result(self, blank: Result, findings: tuple[Finding, ...], selection: Selection) -> Result:
        """`blank` says what was judged, and with which seed and effort."""
        evidence, checks, not_judged = self.evidence, self.judged_checks(), self.not_judged()
        problems = (*omissions(self.demands.required, evidence), *self.stale_entries(selection))
        verdict: Verdict = "conforms"
        if evidence.breakages:
            verdict = "broke"
        elif problems or any(check.status == "fail" for check in checks):
            verdict = "does not conform"
        elif not checks or any(each.undecided for each in not_judged):
            verdict = "undecided"

        notes = list(evidence.notes)
        if selection.names:
            notes.insert(0, f"only these were checked: {', '.join(sorted(selection.names))}")
        sampled = (each for each in evidence.comparisons if isinstance(each, SampleComparison))
        return msgspec.structs.replace(
            blank,
            format_version=2 if verdict == "undecided" else 1,
            verdict=verdict,
            precision=evidence.precision,
            checks=checks,
            findings=findings,
            samples=tuple(each.sample() for each in sampled),
            left_out=tuple(evidence.left_out),
            problems=problems,
            notes=tuple(notes),
            breakage=next(iter(evidence.breakages), None),
            later_breakages=tuple(evidence.breakages[1:]),
            not_judged=not_judged,
        )

    def stale_entries(self, selection: Selection) -> Iterator[str]:
        for entry in self.demands.known:
            if any(
                comparison.failed and self.excuses(entry, comparison)
                for comparison in self.evidence.comparisons
            ):
                continue
            if any(entry.covers(each.clause, each.operation) for each in self.not_judged()):
                continue
            covered = [pair for pair in self.evidence.offered if entry.covers(*pair)]
            if covered and all(selection.includes(*pair) for pair in covered):
                yield f"{entry} is listed as a known failure, but it passes: remove it"
            elif not covered and (not selection.names or is_unheard_of(entry)):
                yield f"{entry} is listed as a known failure, but no such check exists: remove it"


def is_unheard_of(entry: Entry) -> bool:
    is_a_clause = entry.clause in (None, *clauses())
    return not (is_a_clause and entry.operation in (None, GYM, *OPERATIONS))


def omissions(required: frozenset[str], evidence: Evidence) -> Iterator[str]:
    out_of_scope = {
        (each.clause, each.operation) for each in evidence.unjudged if not each.undecided
    }
    offered = {operation for _, operation in evidence.offered}
    offered |= {clause for clause, _ in evidence.offered - out_of_scope}
    missing = required - offered - {"all"}
    if "all" in required:
        missing |= set(evidence.left_out)
    if missing:
        names = ", ".join(sorted(missing))
        yield f"required, but not offered by the port in a form that can be judged: {names}"
