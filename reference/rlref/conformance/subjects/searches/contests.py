"""Pairs of policies whose order shows a slight error in an episode's length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rlref.conformance.subjects.cartpole.known_episodes import (
    LEAVES_THE_TRACK_LATE,
    OUTLASTS,
    OUTLASTS_BY_FAR,
)
from rlref.conformance.subjects.cartpole.landings import on_a_knife_edge, on_the_limits


class Entrant(NamedTuple):
    theta: Sequence[float]
    start: float


def contests() -> Iterator[list[tuple[Entrant, Entrant]]]:
    """Pairs of candidates that a wrong limit of time or place would rank wrongly."""
    for pair in (LEAVES_THE_TRACK_LATE, OUTLASTS), (OUTLASTS, OUTLASTS_BY_FAR):
        first, second = (Entrant([w / 4 for w in known.theta], known.start) for known in pair)
        yield [(first, second)]
    for landings in (*on_the_limits(), *on_a_knife_edge(6)):
        yield [
            (Entrant([w / 2 for w in each.theta], each.start), Entrant(each.theta, each.rival))
            for each in landings
        ]
