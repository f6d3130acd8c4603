"""What each draw of a run is for."""

import itertools
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, cast

from rlref.core.cross_entropy import standard_normal
from rlref.core.randomness import Draws


class Role(Enum):
    START = auto()
    ACTION = auto()
    NOISE = auto()
    RADIUS = auto()  # of a normal value
    ANGLE = auto()
    ACCEPTANCE = auto()


class Use(NamedTuple):
    role: Role
    turn: int = 0  # which candidate, or which episode of a learner, the draw belongs to
    gain: float = 0.0  # in temperatures: what a draw for acceptance decides on
    generation: int = 0  # of the cross-entropy method
    coordinate: int = 0


def start_draws(n_episodes: int, turn: int = 0) -> list[Use]:
    return [Use(Role.START, turn)] * (4 * n_episodes)


def drawn_for(role: Role, draws: Draws, gain: float = 0.0) -> Draws:
    """Most draws are one stream. Those with a `for_role` are told what the next ones are for."""
    for_role = getattr(draws, "for_role", None)
    return draws if for_role is None else cast(Draws, for_role(role, gain))


def normal_value(draws: Draws) -> float:
    return standard_normal(drawn_for(Role.RADIUS, draws))


class LabelledTape:
    """A tape that notes the use of each draw. Each candidate's noise begins a turn."""

    def __init__(self, draws: Sequence[float]) -> None:
        self.tape, self.role = itertools.cycle(draws), Role.NOISE
        self.turn, self.gain = 0, 0.0
        self.uses: list[Use] = []

    def for_role(self, role: Role, gain: float) -> Draws:
        self.role, self.gain = role, gain
        if role is Role.NOISE:
            self.turn += 1
        return self

    def random(self) -> float:
        self.uses.append(Use(self.role, self.turn, self.gain))
        if self.role is Role.RADIUS:
            self.role = Role.ANGLE
        return next(self.tape)
