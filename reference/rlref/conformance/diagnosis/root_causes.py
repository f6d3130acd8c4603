"""From each operation's account to root causes: one for each deviation, and one for the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from rlref.conformance.diagnosis.naming import MOST_RIVALS, Account, Leads, Named, account_of
from rlref.conformance.diagnosis.resemblance import resemblances
from rlref.conformance.diagnosis.scopes import scope_of, settle_rivals
from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.evidence import Evidence
from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.subjects.accepted import Line, model_for
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.stages import Deviation
from rlref.conformance.subjects.table import ALTERNATIVES


@dataclass
class Root:
    """A root cause: the comparisons that it explains, and those that may follow from it."""

    clause: str
    explained: list[Comparison]
    example: Callable[[], Example]
    operation: str  # that the example is from
    lines: list[Line] = field(default_factory=list)  # its deviation, then any that fit as well
    causes: list[Cause] = field(default_factory=list)  # for what no deviation reproduces
    downstream: list[Comparison] = field(default_factory=list)
    is_withdrawn: bool = False  # its line was accepted, and no longer holds
    is_incidental: bool = False
    ruled_out: Sequence[str] = ()
    nearest: Sequence[Deviation] = ()


class Diagnosis(NamedTuple):
    roots: list[Root]
    accounts: list[Account]


@cache
def depth(clause: str) -> int:
    return len(foundations(clause))


def diagnose(evidence: Evidence, accepted: Sequence[Line]) -> Diagnosis:
    """Operation by operation from the most basic, each starting from what the others showed."""
    accounts: list[Account] = []
    with np.errstate(all="ignore"):
        for operation in dict.fromkeys(each.operation for each in evidence.comparisons):
            comparisons = [each for each in evidence.comparisons if each.operation == operation]
            witnesses = [each for each in evidence.witnesses if each.operation == operation]
            known = [named.deviation for account in accounts for named in account.named]
            beneath = {clause for each in comparisons for clause in foundations(each.clause)}
            is_hopeless = any(
                each.clause in beneath and not each.is_incidental
                for account in accounts
                for each in account.residue
            )
            accounts.append(
                account_of(
                    operation,
                    model_for(accepted, operation),
                    comparisons,
                    witnesses,
                    Leads(known, is_hopeless),
                )
            )
        settle_rivals(accounts)
        roots = [
            *named_roots(accounts, evidence.comparisons),
            *withdrawn_roots(accounts, accepted, evidence.comparisons),
        ]
        add_unexplained(roots, accounts, evidence.comparisons)
    add_the_rest(roots, evidence.comparisons)
    return Diagnosis(roots, accounts)


def clause_of(deviation: Deviation, explained: Sequence[Comparison]) -> str:
    """The one of its clauses that belongs to the algorithm in which it was seen."""
    seen, own = {each.clause for each in explained}, deviation.alternative.clauses
    beneath = [clause for clause in own if any(clause in foundations(each) for each in seen)]
    return next(
        (clause for clause in own if clause in seen), max(beneath, key=depth, default=own[0])
    )


def named_roots(accounts: Sequence[Account], chosen: Sequence[Comparison]) -> Iterator[Root]:
    by_deviation: dict[Deviation, list[Named]] = {}
    for account in accounts:
        for named in account.named:
            by_deviation.setdefault(named.deviation, []).append(named)
    for deviation, sightings in by_deviation.items():
        explained = [each for named in sightings for each in named.explained if each in chosen]
        if not explained:
            continue
        first = next(named for named in sightings if explained[0] in named.explained)
        clause = clause_of(deviation, [each for each in explained if each in first.explained])
        shown = min(
            explained, key=lambda each: (each not in first.explained, each.clause != clause)
        )
        as_good = [
            each for each in first.rivals if all(each in named.rivals for named in sightings)
        ]
        scope = scope_of(deviation, accounts)
        yield Root(
            clause,
            explained,
            partial(first.witness.example, shown, first.model, deviation),
            shown.operation,
            lines=[Line(each, scope) for each in (deviation, *as_good[:MOST_RIVALS])],
            is_incidental=deviation.alternative.is_incidental,
        )


def withdrawn_roots(
    accounts: Sequence[Account], accepted: Sequence[Line], chosen: Sequence[Comparison]
) -> Iterator[Root]:
    """For each line whose stage is the reference's again, and not another deviation's."""
    for line in accepted:
        stages = line.deviation.alternative.stages
        operations = [
            account.operation
            for account in accounts
            if line.deviation in account.withdrawn
            and line.applies_to(account.operation)
            and stages.isdisjoint(account.model.picks)
        ]
        if failed := [each for each in chosen if each.failed and each.operation in operations]:
            clause = clause_of(line.deviation, failed)
            shown = min(failed, key=lambda each: each.clause != clause)
            yield Root(clause, failed, shown.example, shown.operation, [line], is_withdrawn=True)


def add_unexplained(
    roots: list[Root], accounts: Sequence[Account], chosen: Sequence[Comparison]
) -> None:
    pairs = {(each.clause, each.operation) for each in chosen}
    left = [
        (each, account)
        for account in accounts
        for each in account.residue
        if (each.clause, each.operation) in pairs
    ]
    left.sort(
        key=lambda pair: (
            pair[0].is_incidental,
            min(depth(each.clause) for each in pair[1].residue),
            accounts.index(pair[1]),
            not pair[0].has_another_length,
            depth(pair[0].clause),
        )
    )
    unexplained: list[Root] = []
    for comparison, account in left:
        originals = [
            each
            for each in chosen
            if each.failed
            and (each.clause, each.operation) == (comparison.clause, comparison.operation)
        ]
        is_sample = isinstance(comparison, SampleComparison)
        above = next(
            (
                root
                for root in [*unexplained, *(roots if is_sample else ())]
                if is_beneath(root, comparison)
            ),
            None,
        )
        resembled = []
        if isinstance(comparison, SampleComparison) and (
            above is None or (above in unexplained and not above.causes)
        ):
            resembled = resemblances(comparison, account.model, chosen)
        if above and not resembled:
            above.downstream += originals or [comparison]
            continue
        hint = None if resembled else comparison.hint()
        causes = [
            Cause(each.alternative.name, each.advice, each.is_choice, statistical=True)
            for each in resembled
        ]
        causes += [hint] if hint else []
        if kin := next((root for root in unexplained if causes and root.causes == causes), None):
            kin.downstream += originals or [comparison]
            continue
        root = Root(
            clause_of(resembled[0], [comparison]) if resembled else comparison.clause,
            originals or [comparison],
            comparison.example,
            comparison.operation,
            causes=causes,
            is_incidental=comparison.is_incidental,
            ruled_out=ruled_out(comparison, account),
            nearest=account.nearest,
        )
        if above:  # a sample has said more of the same failure
            unexplained.remove(above)
            root.downstream += above.explained + above.downstream
        unexplained.append(root)
    roots += unexplained


def is_beneath(root: Root, comparison: Comparison) -> bool:
    """Whether the root's failure would be expected to show in this comparison too."""
    if root.lines and root.operation == comparison.operation:
        return False  # the comparison is already against a model that has it
    if root.operation == comparison.operation and root.explained[0].has_another_length:
        return True
    broken = {root.clause, *(each.clause for each in root.explained)}
    return not broken.isdisjoint(foundations(comparison.clause))


def ruled_out(comparison: Comparison, account: Account) -> list[str]:
    tried = {
        each
        for witness in account.witnesses
        if any(other.failed for other in witness.comparisons)
        for each in witness.alternatives()
    }
    tried -= {each.alternative for each in account.model.deviations}
    beneath = foundations(comparison.clause)
    relevant = [
        each
        for each in ALTERNATIVES.values()
        if each in tried and not beneath.isdisjoint(each.clauses)
    ]
    return [
        each.name
        for each in sorted(relevant, key=lambda each: comparison.clause not in each.clauses)
    ]


def add_the_rest(roots: list[Root], chosen: Sequence[Comparison]) -> None:
    """Every failure belongs to some root: these follow from those of their operation."""
    for comparison in chosen:
        if not comparison.failed or any(
            comparison in root.explained + root.downstream for root in roots
        ):
            continue
        nearby = [
            root
            for root in roots
            if any(
                each.operation == comparison.operation for each in root.explained + root.downstream
            )
        ]
        if root := min(
            nearby, key=lambda root: root.clause not in foundations(comparison.clause), default=None
        ):
            root.downstream.append(comparison)
        else:
            roots.append(
                Root(comparison.clause, [comparison], comparison.example, comparison.operation)
            )
