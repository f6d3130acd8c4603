"""What one operation's evidence shows: the deviations that can be named, and what is left over."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rlref.conformance.diagnosis.search import best_of_its_rivals, closest_model, rivals
from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.evidence.witness import Part, Witness
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.numbers import is_short
from rlref.conformance.subjects.shared.stages import Deviation, Model

MOST_RIVALS = 2


@dataclass
class Named:
    """A deviation that is needed to reproduce some part of the answers."""

    deviation: Deviation
    rivals: list[Deviation]  # the evidence cannot tell these from it
    explained: list[Comparison]
    witness: Witness
    model: Model  # in which it was found


class Leads(NamedTuple):
    """What the more basic operations have shown."""

    known: Sequence[Deviation]
    is_hopeless: bool  # something that this one is built on is unexplained


@dataclass(eq=False)
class Account:
    operation: str
    oracle: Model
    model: Model  # what the operation is shown to compute
    named: list[Named] = field(default_factory=list)
    residue: list[Comparison] = field(default_factory=list)
    nearest: list[Deviation] = field(default_factory=list)  # they come nearer, but are not shown
    witnesses: list[Witness] = field(default_factory=list)

    @property
    def withdrawn(self) -> list[Deviation]:
        """Accepted deviations that the operation turns out not to have."""
        return [each for each in self.oracle.deviations if each not in self.model.deviations]


def parts_explained(witness: Witness, model: Model, deviation: Deviation) -> set[Part]:
    left = witness.broken(model)
    without = witness.broken(model.without(deviation))
    if any(part.field != "used" for part in left - without):  # it only moves the failure
        return set()
    still_wrong = {part.field for part in left} | ({"used"} if left else set())
    return {part for part in without if part.field not in still_wrong}


def shown_in_part(witness: Witness, base: Model, closest: Model) -> Model:
    """Of a model that fits only in part, the deviations with which some field is wholly right."""
    unshown = [
        each
        for each in added_to(base, closest)
        if each not in witness.certain and not parts_explained(witness, closest, each)
    ]
    dropped = added_to(closest, base)
    mended = witness.broken(closest.also(*dropped)) - witness.broken(closest)
    model = closest.without(*unshown)
    return base.also(*added_to(base, model)) if dropped and not mended else model


def added_to(base: Model, model: Model) -> list[Deviation]:
    return [each for each in model.deviations if each not in base.deviations]


def heard(witness: Witness, account: Account, leads: Leads) -> Account:
    """The account, with all that this witness adds to it."""
    base, allowed = account.model, set(witness.alternatives())
    usable = [each for each in leads.known if each.alternative in allowed]
    searches = not (leads.is_hopeless and witness.is_costly)
    closest, residue = closest_model(witness, base, usable, searches)
    model = shown_in_part(witness, base, closest) if residue else closest
    if model != closest:
        residue = witness.residue(model)
    nearest = added_to(model, closest)

    failed = [each for each in witness.comparisons if each.failed]
    named, silent = [], []
    for deviation in added_to(base, model):
        if witness.has_own_draws and deviation.alternative.keeps_distributions:
            silent.append(deviation)
            continue
        clauses = {part.clause for part in parts_explained(witness, closest, deviation)}
        explained = [each for each in failed if each.clause in clauses] or failed
        as_good: list[Deviation] = []
        if deviation in leads.known:
            as_good = rivals(witness, closest, deviation)
        elif deviation not in witness.certain:
            best, *as_good = best_of_its_rivals(witness, closest, deviation)
            if witness.is_costly and len(as_good) > MOST_RIVALS:
                # A whole run shows so little that any of these would do, so none is shown.
                model, nearest = model.without(deviation), [*nearest, best, *as_good]
                residue = witness.residue(model)
                continue
            model, closest = (each.without(deviation).also(best) for each in (model, closest))
            deviation = best
        named.append(Named(deviation, as_good, explained, witness, closest))
    return replace(
        account,
        model=model.without(*silent),
        named=account.named + named,
        residue=[*account.residue, *residue],
        nearest=[
            each for each in nearest if is_short(each.value) and not each.alternative.is_incidental
        ],
    )


def account_of(
    operation: str,
    oracle: Model,
    comparisons: Sequence[Comparison],
    witnesses: Sequence[Witness],
    leads: Leads,
) -> Account:
    """`comparisons` are all of the operation's that were chosen."""
    blank = Account(
        operation,
        oracle,
        oracle,
        witnesses=[each for each in witnesses if not each.is_a_second_opinion],
    )
    failed = [each for each in comparisons if each.failed]
    if not failed:
        return blank

    account, spoken_for = blank, list[Comparison]()
    for witness in blank.witnesses:
        if not any(each in failed for each in witness.comparisons):
            continue
        spoken_for += witness.comparisons
        if not (account.named and witness.has_own_draws):  # claims add nothing to exact answers
            account = heard(witness, account, leads)
    # A sample tells too little to show a second cause beside one that is already known.
    rest = [each for each in failed if each not in spoken_for and not follows(each, account.named)]
    account = replace(account, residue=[*account.residue, *rest])

    for witness in witnesses:
        if account.residue and witness.is_a_second_opinion:
            other = heard(witness, blank, leads)
            if other.named and (not other.residue or len(other.named) > len(account.named)):
                return other if not other.residue else replace(other, residue=account.residue)
    return account


def follows(comparison: Comparison, named: Sequence[Named]) -> bool:
    """Whether a failure that no witness speaks for is to be expected, given these deviations."""
    if any(each.witness.has_own_draws for each in named):
        return True
    clauses = {clause for each in named for clause in each.deviation.alternative.clauses}
    return isinstance(comparison, SampleComparison) and not clauses.isdisjoint(
        foundations(comparison.clause)
    )
