"""Two legitimate ways of drawing that no reading can follow, so their cases tell nothing."""

from collections.abc import Callable

import numpy as np

from rlref.conformance.evidence.own_generator.lent_cases import LentCase, LentCases
from rlref.conformance.evidence.own_generator.readings import NORMAL, Reading, counts
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.draws import Role
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.own_generator import Lending

HOPELESS = -30  # a loss of this many temperatures may be rejected without a draw


def may_have_skipped_a_draw(
    lending: Lending, lent: LentCase, reading: Reading, answer: Answer
) -> bool:
    """Leaving out a draw that cannot matter puts those after it out of step."""
    if isinstance(answer, Refusal):
        return False
    due = counts(reading.loan(lent.uses, lent.draws))
    skipped = np.abs(np.subtract(due, answer["taken"])).sum()
    idle = lending.idle_draws(Record(**lent.case.request))
    return bool(0 < skipped <= idle + sum(use.gain < HOPELESS for use in lent.uses))


def may_have_shuffled(
    cases: LentCases,
    wrong: list[LentCase],
    reading: Reading,
    is_right: Callable[[LentCase, Reading], bool],
) -> bool:
    """A search that draws for a whole run at once may share out its starts in any order.

    Its result can then go with the noise, and so seem to follow the loan, and yet be right.
    """
    roles = {use.role for use in wrong[0].uses}
    is_search_on_cartpole = Role.START in roles and not roles.isdisjoint((Role.NOISE, *NORMAL))
    if not is_search_on_cartpole or not reading.order.is_up_front or reading.starts.are_gymnasiums:
        return False
    either = reading, reading._replace(mirrored=None)
    again = filter(None, map(cases.with_only_noise, wrong))
    return all(any(is_right(lent, each) for each in either) for lent in again)
