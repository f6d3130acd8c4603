"""Making one model of the accounts of several operations, which may each be written apart."""

from collections.abc import Sequence

from rlref.conformance.diagnosis.naming import Account
from rlref.conformance.subjects.accepted import Line
from rlref.conformance.subjects.shared.stages import Deviation
from rlref.conformance.subjects.usage import stages_of


def fits_with(account: Account, deviation: Deviation, thoroughly: bool = False) -> bool:
    """Whether the operation's answers leave room for this deviation, in which it was not found."""
    if deviation in account.model.deviations or deviation.alternative.stage not in stages_of(
        account.operation
    ):
        return True
    if not account.witnesses:
        return deviation.alternative.stages.isdisjoint(account.model.picks)
    model = account.model.also(deviation)
    for witness in account.witnesses:
        if witness.has_own_draws and deviation.alternative.keeps_distributions:
            continue
        if not witness.broken(model) <= witness.broken(account.model):
            return False
        if thoroughly and not account.residue and witness.residue(model):
            return False
    return True


def settle_rivals(accounts: Sequence[Account]) -> None:
    """Of deviations that one operation cannot tell apart, keep those that the others bear out."""
    for account in accounts:
        others = [each for each in accounts if each is not account]
        for named in account.named:
            if not named.rivals:
                continue

            def objections(deviation: Deviation, others: Sequence[Account] = others) -> int:
                """There are none to one that another operation has beyond doubt."""
                sightings = (each for other in others for each in other.named)
                if any(each.deviation == deviation and not each.rivals for each in sightings):
                    return -1
                return sum(not fits_with(other, deviation) for other in others)

            counts = {each: objections(each) for each in (named.deviation, *named.rivals)}
            best, *named.rivals = (each for each, n in counts.items() if n == min(counts.values()))
            account.model = account.model.without(named.deviation).also(best)
            named.model = named.model.without(named.deviation).also(best)
            named.deviation = best


def scope_of(deviation: Deviation, accounts: Sequence[Account]) -> tuple[str, ...]:
    """The operations that have it; none if it may stand in all."""
    if all(fits_with(account, deviation, thoroughly=True) for account in accounts):
        return ()
    return tuple(account.operation for account in accounts if deviation in account.model.deviations)


def is_shown(line: Line, accounts: Sequence[Account]) -> bool:
    """Whether an accepted line makes any difference, or might where it cannot be seen exactly."""
    holding = [
        each
        for each in accounts
        if line.applies_to(each.operation) and line.deviation in each.model.deviations
    ]
    for account in holding:
        if account.residue or not account.witnesses:
            return True
        if any(
            each.has_own_draws or each.needs(account.model, line.deviation)
            for each in account.witnesses
        ):
            return True
    return False
