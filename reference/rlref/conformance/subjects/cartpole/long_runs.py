"""Long and telling episodes of a linear policy."""

import itertools
from collections.abc import Iterator

from rlref.conformance.subjects.cartpole.inputs import nearly_orthogonal
from rlref.conformance.subjects.cartpole.known_episodes import (
    LEAVES_THE_TRACK_LATE,
    OUTLASTS,
    SPRINTS,
    both_ways,
)
from rlref.conformance.subjects.cartpole.landings import on_a_knife_edge, on_the_limits
from rlref.conformance.subjects.shared.long_runs import Alternatives, Run, sources
from rlref.public.cartpole import cartpole_observe, cartpole_reset, cartpole_step

# A limit of 3 on the speed of the pole, or of the cart, changes the lengths of these episodes.
SPEEDING = (
    ((-1.125, -0.125, 4.5, -0.3125), 0.65625),
    ((1.875, -1.0, 3.3125, -0.5), 0.625),
    ((1.5, -1.0625, 4.75, -0.625), 0.90625),
)


def evaluations() -> Iterator[Alternatives]:
    for known in (*SPRINTS, LEAVES_THE_TRACK_LATE, OUTLASTS):
        yield from ([Run((known.theta, 1), start)] for start in both_ways(known))
    for theta, u in SPEEDING:
        yield from ([Run((theta, 1), [draw] * 4)] for draw in (u, 1 - u))
    for landings in (*on_the_limits(), *on_a_knife_edge(24)):
        yield [Run((each.theta, 1), [each.start] * 4) for each in landings]
    for landings in on_the_limits():
        yield [Run((each.theta, 1), [1 - each.start] * 4) for each in landings]
    yield from ([Run(((0, 0, scale, 0), 1), [0.25] * 4)] for scale in (1e-12, 1e12))
    for u, gap in itertools.product((0.125, 0.375, 0.625, 0.875), (1e-11, -1e-11)):
        # The second action turns on the observation having been rounded to float32.
        seen = cartpole_observe(cartpole_step(cartpole_reset([u] * 4), int(u > 0.5))[0])
        yield [Run((nearly_orthogonal((0.5, 0.125, 2, 0), seen, gap), 1), [u] * 4)]
    yield (Run(((0, 0, 0, -1), 300), [u for _ in range(7) for u in s.start()]) for s in sources())
