"""From comparisons and their root causes to checks, findings and the gate's own complaints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec

from rlref.conformance.diagnosis.root_causes import Diagnosis, Root
from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.evidence import Evidence
from rlref.conformance.evidence.records import Cause, Unjudged
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.evidence.selection import Checks, Selection
from rlref.conformance.subjects.accepted import Line
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.subjects.usage import GYM
from rlref.conformance.verdict.known_failures import Known, Skip
from rlref.conformance.verdict.result import Check, Finding, Kind, Result, Status, Verdict

GRAVEST_FIRST: tuple[Status, ...] = ("fail", "warn", "pass")
SKIPPED = "the known-failures file skips it"


class Demands(NamedTuple):
    """What the user asks of the verdict."""

    required: frozenset[str] = frozenset()
    known: Known = Known()
    known_failures: Path | None = None  # where most of that came from
    strict: bool = False


@dataclass(frozen=True)
class Ruling:
    evidence: Evidence
    diagnosis: Diagnosis
    demands: Demands
    selection: Selection
    idle_lines: Sequence[Line]  # accepted, though they make no difference

    @cached_property
    def roots(self) -> list[Root]:
        """Bugs first, and what is incidental last."""

        def rank(root: Root) -> tuple[int, bool, int]:
            status = self.gravest(root.explained + root.downstream)
            return (
                GRAVEST_FIRST.index(status),
                root.is_incidental,
                get_args(Kind).index(kind_of(root)),
            )

        return sorted(self.diagnosis.roots, key=rank)

    def status(self, comparison: Comparison) -> Status:
        if not comparison.failed:
            return "pass"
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
        skipped = [
            Unjudged(*pair, SKIPPED, undecided=False)
            for pair in sorted(self.evidence.offered)
            if self.selection.chooses(*pair) and self.selection.skips(*pair)
        ]
        for each in [*skipped, *self.evidence.unjudged]:
            first.setdefault((each.clause, each.operation), each)
        return tuple(each for pair, each in first.items() if pair not in failed)

    def judged_checks(self) -> tuple[Check, ...]:
        unshown = {(each.clause, each.operation) for each in self.not_judged()}
        checks = self.checks(self.evidence.comparisons)
        return tuple(check for check in checks if (check.clause, check.operation) not in unshown)

    def gravest(self, comparisons: Sequence[Comparison]) -> Status:
        return min(map(self.status, comparisons), key=GRAVEST_FIRST.index)

    def findings(self, replay: Callable[[str], str]) -> tuple[Finding, ...]:
        return tuple(
            Finding(
                root.clause,
                clauses()[root.clause].title,
                self.gravest(root.explained + root.downstream),
                root.operation,
                root.example(),
                (*map(cause_of, root.lines), *root.causes),
                self.checks(root.explained),
                self.checks(root.downstream),
                replay(clause_to_replay(root)),
                kind_of(root),
                tuple(root.ruled_out),
                tuple(map(str, root.nearest)),
            )
            for root in self.roots
        )

    def result(self, blank: Result, findings: tuple[Finding, ...]) -> Result:
        """`blank` says what was judged, and with which seed and effort."""
        evidence, checks, not_judged = self.evidence, self.judged_checks(), self.not_judged()
        problems = (*omissions(self.demands.required, evidence, not_judged), *self.stale_entries())
        verdict: Verdict = "conforms"
        if evidence.breakages:
            verdict = "broke"
        elif problems or any(check.status == "fail" for check in checks):
            verdict = "does not conform"
        elif not checks or any(each.undecided for each in not_judged):
            verdict = "undecided"

        notes = list(evidence.notes)
        if names := self.selection.names:
            notes.insert(0, f"only these were checked: {', '.join(sorted(names))}")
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
            accepted=tuple(map(cause_of, self.demands.known.lines)),
            narrowed=tuple(evidence.narrowed),
        )

    def is_offered(self, checks: Checks) -> bool:
        return any(checks.covers(*pair) for pair in self.evidence.offered)

    def lines_in_place_of(self, checks: Checks) -> list[Line | Skip]:
        """What says exactly the failures that a bare entry stood for."""
        found: list[Line | Skip] = []
        for root in self.roots:
            pairs = [(each.clause, each.operation) for each in root.explained + root.downstream]
            if checks.covers(root.clause, root.operation) or any(
                checks.covers(*pair) for pair in pairs
            ):
                found += root.lines[: not root.is_withdrawn] if root.lines else [Skip(checks)]
        return list(dict.fromkeys(found))

    @property
    def is_all_seen(self) -> bool:
        return not self.selection.names and not self.evidence.breakages

    def stale_entries(self) -> Iterator[str]:
        withdrawn = {each for account in self.diagnosis.accounts for each in account.withdrawn}
        for entry in self.demands.known.entries:
            meaning, listed = entry.meaning, f"{entry.place}: {entry.meaning}"
            if isinstance(meaning, Checks):
                yield from self.bare_entry(listed, meaning)
            elif not self.is_all_seen or meaning is None:
                continue
            elif isinstance(meaning, Skip):
                if not self.is_offered(meaning.checks):
                    yield f"{listed} names no check of this port: remove it"
            elif meaning in self.idle_lines and meaning.deviation not in withdrawn:
                yield f"{listed} makes no difference to this port: remove it"

    def bare_entry(self, listed: str, checks: Checks) -> Iterator[str]:
        covered = [pair for pair in self.evidence.offered if checks.covers(*pair)]
        if lines := self.lines_in_place_of(checks):
            write = " and ".join(f"`{line}`" for line in lines)
            mend = f"write {write} in its place, or run --accept"
            yield f"{listed} does not say what is accepted: {mend}"
        elif any(checks.covers(each.clause, each.operation) for each in self.not_judged()):
            return
        elif covered and all(self.selection.includes(*pair) for pair in covered):
            yield f"{listed} is listed as a known failure, but it passes: remove it"
        elif not covered and (not self.selection.names or is_unheard_of(checks)):
            yield f"{listed} is listed as a known failure, but no such check exists: remove it"


def kind_of(root: Root) -> Kind:
    if not root.lines:
        return "unexplained"
    if root.is_withdrawn:
        return "stale"
    return "choice" if root.lines[0].deviation.is_choice else "bug"


def cause_of(line: Line) -> Cause:
    deviation = line.deviation
    return Cause(deviation.alternative.name, deviation.advice, deviation.is_choice, line=str(line))


def clause_to_replay(root: Root) -> str:
    """A port may be checked on a clause only as a part of a whole run."""
    seen = [each.clause for each in root.explained if each.operation == root.operation]
    return root.clause if root.clause in seen else seen[0]


def is_unheard_of(checks: Checks) -> bool:
    is_a_clause = checks.clause in (None, *clauses())
    return not (is_a_clause and checks.operation in (None, GYM, *OPERATIONS))


def omissions(
    required: frozenset[str], evidence: Evidence, not_judged: Sequence[Unjudged]
) -> Iterator[str]:
    out_of_scope = {(each.clause, each.operation) for each in not_judged if not each.undecided}
    declined = {each.operation for each in evidence.narrowed if not each.answered}
    if (
        declined
        and not evidence.comparisons
        and all(each.unsupported for each in evidence.narrowed)
    ):
        yield "the port supports none of the requests that it was asked"
    offered = {operation for _, operation in evidence.offered} - declined
    offered |= {clause for clause, _ in evidence.offered - out_of_scope}
    missing = required - offered - {"all"}
    if "all" in required:
        missing |= {*evidence.left_out, *declined}
    if missing:
        names = ", ".join(sorted(missing))
        yield f"required, but not offered by the port in a form that can be judged: {names}"
