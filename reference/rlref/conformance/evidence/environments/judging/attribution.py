"""Which clause a wrong observation breaks, which depends on where else it is wrong."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.environments.expectations import Expectations
from rlref.conformance.evidence.environments.trace import (
    AUTORESET,
    HIDDEN,
    OUTCOME,
    POSITIONS,
    REWARD,
    STATE,
    TERMINATED,
    TRUNCATED,
    VELOCITIES,
    Mask,
)
from rlref.conformance.targets.environments.environment import could_be_a_start


def responsibilities(expected: Expectations) -> Iterator[tuple[str, Mask, list[int]]]:
    """Which rows and columns each clause answers for."""
    trace, wrong = expected.trace, expected.wrong
    stepped, ending = trace.is_step.copy(), trace.is_ending
    moved_wrongly = stepped & wrong[:, STATE].any(axis=1)
    standing_still = (trace.after == trace.before).all(axis=1)
    # A last observation that is wrong when no other is, or a start in its place.
    is_stale = ending & moved_wrongly & (not (moved_wrongly & ~ending).any())
    is_stale &= standing_still | could_be_a_start(trace.after)
    yield "ENV-2", stepped & ending & (is_stale | ~moved_wrongly), STATE
    yield "ENV-2", stepped & trace.is_flagged, HIDDEN
    yield "ENV-2", trace.kind == AUTORESET, OUTCOME
    stepped &= ~is_stale

    # A reset() that left an automatic one pending shows as a second start.
    after_cutting_in = stepped & trace.cut_in
    first_steps = after_cutting_in & (trace.elapsed == 0)
    restarted = first_steps & wrong[:, POSITIONS].any(axis=1) & could_be_a_start(trace.after)
    yield "ENV-1", restarted, STATE
    stepped &= ~restarted

    # A fault of physics would show when no other lane is resetting, too.
    resets = trace.tick[(trace.kind == AUTORESET) | restarted]
    beside_a_reset = stepped & (np.isin(trace.tick, resets) | np.isin(trace.tick - 1, resets))
    disturbed = moved_wrongly & beside_a_reset & (standing_still | ~ending)
    if disturbed.sum() < max(20, 3 * (stepped & moved_wrongly & ~beside_a_reset).sum()):
        disturbed &= standing_still  # which no physics does
    yield "ENV-3", beside_a_reset & (disturbed | ~moved_wrongly), STATE
    stepped &= ~disturbed

    yield "CART-1", stepped & ~trace.is_hidden, POSITIONS
    yield "CART-2", stepped & ~trace.is_hidden, VELOCITIES
    last_step = trace.elapsed + 1 >= expected.physics.time_limit
    flagged_wrongly = wrong[:, TERMINATED[0]] & stepped
    timing = last_step | (flagged_wrongly & trace.truncated & trace.terminated)
    yield "CART-3", stepped & ~timing, TERMINATED
    yield "CART-5", stepped & timing, TERMINATED
    yield "CART-4", stepped | is_stale, REWARD

    # Likewise a wrong time limit would show in episodes that no reset() cut in before.
    after_cutting_in &= stepped
    mistimed = stepped & (wrong[:, TRUNCATED[0]] | (wrong[:, HIDDEN[0]] & ~trace.is_flagged))
    if (mistimed & ~after_cutting_in).any():
        after_cutting_in &= ~mistimed
    for clause, rows in ("ENV-1", after_cutting_in), ("CART-5", stepped & ~after_cutting_in):
        yield clause, rows, TRUNCATED
        yield clause, rows & ~trace.is_flagged, HIDDEN
    yield "CART-6", ~trace.is_step, STATE
