"""Which clause a wrong observation breaks, which depends on where else it is wrong."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.environments.expectations import Expectations
from rlref.conformance.evidence.environments.trace import (
    AUTORESET,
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
    only_at_ends = not (moved_wrongly & ~ending).any()
    hidden = could_be_a_start(trace.after) & (only_at_ends | trace.terminated)
    hidden = ending & moved_wrongly & (hidden | (only_at_ends & standing_still))
    yield "ENV-2", stepped & ending & (hidden | ~moved_wrongly), STATE
    yield "ENV-2", trace.kind == AUTORESET, OUTCOME
    stepped &= ~hidden

    # A reset() that left an automatic one pending shows as a second start.
    after_cutting_in = stepped & trace.cut_in
    first_steps = after_cutting_in & (trace.elapsed == 0)
    restarted = first_steps & moved_wrongly & could_be_a_start(trace.after)
    yield "ENV-1", restarted, STATE
    stepped &= ~restarted

    # A fault of physics would show when no other lane is resetting, too.
    resets = trace.tick[(trace.kind == AUTORESET) | restarted]
    beside_a_reset = stepped & (np.isin(trace.tick, resets) | np.isin(trace.tick - 1, resets))
    disturbed = moved_wrongly & beside_a_reset
    if disturbed.sum() < max(20, 3 * (stepped & moved_wrongly & ~beside_a_reset).sum()):
        disturbed &= standing_still  # which no physics does
    yield "ENV-3", beside_a_reset & (disturbed | ~moved_wrongly), STATE
    stepped &= ~disturbed

    yield "CART-1", stepped, POSITIONS
    yield "CART-2", stepped, VELOCITIES
    last_step = trace.elapsed + 1 >= expected.physics.time_limit
    flagged_wrongly = wrong[:, TERMINATED[0]] & stepped
    timing = last_step | (flagged_wrongly & trace.truncated & trace.terminated)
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
    yield "CART-6", ~trace.is_step, STATE
