"""Which clause a wrong observation breaks, which depends on where else it is wrong."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.log import (
    OUTCOME,
    POSITIONS,
    REWARD,
    STATE,
    TERMINATED,
    TRUNCATED,
    VELOCITIES,
    Log,
)
from rlref.conformance.evidence.environments.rows import (
    AUTORESET,
    STEP,
    could_be_a_start,
    is_ending,
)
from rlref.core.cartpole import TIME_LIMIT


def attribute(log: Log) -> Iterator[tuple[str, Any, list[int]]]:
    """Which rows and columns each clause answers for."""
    rows, wrong = log.rows, log.wrong
    stepped, ending = rows["kind"] == STEP, is_ending(rows)
    moved_wrongly = stepped & wrong[:, STATE].any(axis=1)
    standing_still = (rows["after"] == rows["before"]).all(axis=1)
    only_at_ends = not (moved_wrongly & ~ending).any()
    hidden = could_be_a_start(rows["after"]) & (only_at_ends | (rows["terminated"] != 0))
    hidden = ending & moved_wrongly & (hidden | (only_at_ends & standing_still))
    yield "ENV-2", stepped & ending & (hidden | ~moved_wrongly), STATE
    yield "ENV-2", rows["kind"] == AUTORESET, OUTCOME
    stepped &= ~hidden

    # A reset() that left an automatic one pending shows as a second start.
    after_cutting_in = stepped & (rows["cut_in"] != 0)
    first_steps = after_cutting_in & (rows["elapsed"] == 0)
    restarted = first_steps & moved_wrongly & could_be_a_start(rows["after"])
    yield "ENV-1", restarted, STATE
    stepped &= ~restarted

    # A fault of physics would show when no other lane is resetting, too.
    resets = rows["tick"][(rows["kind"] == AUTORESET) | restarted]
    beside_a_reset = stepped & (np.isin(rows["tick"], resets) | np.isin(rows["tick"] - 1, resets))
    disturbed = moved_wrongly & beside_a_reset
    if disturbed.sum() < max(20, 3 * (stepped & moved_wrongly & ~beside_a_reset).sum()):
        disturbed &= standing_still  # which no physics does
    yield "ENV-3", beside_a_reset & (disturbed | ~moved_wrongly), STATE
    stepped &= ~disturbed

    yield "CART-1", stepped, POSITIONS
    yield "CART-2", stepped, VELOCITIES
    last_step = rows["elapsed"] + 1 >= TIME_LIMIT
    flagged_wrongly = wrong[:, TERMINATED[0]] & stepped
    timing = last_step | (flagged_wrongly & (rows["truncated"] != 0) & (rows["terminated"] != 0))
    yield "CART-3", stepped & ~timing, TERMINATED
    yield "CART-5", stepped & timing, TERMINATED
    yield "CART-4", stepped | hidden, REWARD

    # Likewise a wrong time limit would show in episodes that no reset() cut in before.
    after_cutting_in &= stepped
    mistimed = stepped & wrong[:, TRUNCATED[0]]
    if (mistimed & ~after_cutting_in).any():
        after_cutting_in &= ~mistimed
    yield "ENV-1", after_cutting_in, TRUNCATED
    yield "CART-5", stepped & ~after_cutting_in, TRUNCATED
    yield "CART-6", rows["kind"] != STEP, STATE
