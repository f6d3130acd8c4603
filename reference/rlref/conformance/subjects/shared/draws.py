"""What each draw of a run is for."""

from enum import Enum, auto
from typing import NamedTuple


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
