"""From trials and their root causes to checks, findings and the gate's own complaints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rlref.conformance.clauses import clauses
from rlref.conformance.diagnosis import Root
from rlref.conformance.evidence import Evidence
from rlref.conformance.known import Entry
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.result import Check, Finding, Status, Unjudged
from rlref.conformance.selection import Selection
from rlref.conformance.trial import Trial

GRAVEST_FIRST: tuple[Status, ...] = ("fail", "warn", "known", "pass")


@dataclass(frozen=True)
class Ruling:
    evidence: Evidence
    roots: Sequence[Root]
    known: Sequence[Entry]
    strict: bool

    def excuses(self, entry: Entry, trial: Trial) -> bool:
        """An entry covers the failure that it names, and others shown to have that very cause."""
        return entry.covers(trial.clause, trial.operation) or any(
            trial in root.explained and entry.covers(root.clause, root.shown.operation)
            for root in self.roots
        )

    def status(self, trial: Trial) -> Status:
        if not trial.failed:
            return "pass"
        if any(self.excuses(entry, trial) for entry in self.known):
            return "known"
        return "fail" if self.strict or clauses()[trial.clause].level == "MUST" else "warn"

    def checks(self, trials: Sequence[Trial]) -> tuple[Check, ...]:
        """One check for each clause and operation, however many samples went into it."""
        groups: dict[tuple[str, str], list[Trial]] = {}
        for trial in trials:
            groups.setdefault((trial.clause, trial.operation), []).append(trial)
        return tuple(
            Check(
                clause,
                clauses()[clause].level,
                operation,
                sum(trial.cases for trial in group),
                sum(trial.failed for trial in group),
                self.gravest(group),
            )
            for (clause, operation), group in groups.items()
        )

    def not_judged(self) -> tuple[Unjudged, ...]:
        """What was not shown to hold, less what was shown to fail."""
        failed = {(trial.clause, trial.operation) for trial in self.evidence.trials if trial.failed}
        first: dict[tuple[str, str], Unjudged] = {}
        for each in self.evidence.unjudged:
            first.setdefault((each.clause, each.operation), each)
        return tuple(each for pair, each in first.items() if pair not in failed)

    def judged_checks(self) -> tuple[Check, ...]:
        unshown = {(each.clause, each.operation) for each in self.not_judged()}
        checks = self.checks(self.evidence.trials)
        return tuple(check for check in checks if (check.clause, check.operation) not in unshown)

    def gravest(self, trials: Sequence[Trial]) -> Status:
        return min(map(self.status, trials), key=GRAVEST_FIRST.index)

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

    def stale_entries(self, selection: Selection) -> Iterator[str]:
        for entry in self.known:
            if any(trial.failed and self.excuses(entry, trial) for trial in self.evidence.trials):
                continue
            if any(entry.covers(each.clause, each.operation) for each in self.not_judged()):
                continue
            covered = [pair for pair in self.evidence.offered if entry.covers(*pair)]
            if covered and all(selection.includes(*pair) for pair in covered):
                yield f"{entry} is listed as a known failure, but it passes: remove it"
            elif not covered and (not selection.names or is_unheard_of(entry)):
                yield f"{entry} is listed as a known failure, but no such check exists: remove it"


def is_unheard_of(entry: Entry) -> bool:
    return entry.clause not in (None, *clauses()) or entry.operation not in (
        None,
        "gym",
        *OPERATIONS,
    )


def omissions(required: frozenset[str], evidence: Evidence) -> Iterator[str]:
    out_of_scope = {
        (each.clause, each.operation) for each in evidence.unjudged if not each.undecided
    }
    offered = {operation for _, operation in evidence.offered}
    offered |= {clause for clause, _ in evidence.offered - out_of_scope}
    missing = required - offered - {"all"} | (
        set(evidence.left_out) if "all" in required else set()
    )
    if missing:
        names = ", ".join(sorted(missing))
        yield f"required, but not offered by the port in a form that can be judged: {names}"
