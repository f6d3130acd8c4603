"""The forms that `rng` may take."""

from typing import cast

import numpy as np

from rlref.core.notation import Vector
from rlref.core.randomness import Draws
from rlref.public.arguments import any_seed, refuse, vector

Randomness = Draws | int | Vector | None


class Tape:
    """Draws fixed in advance, handed out in order."""

    def __init__(self, draws: Vector) -> None:
        self.draws = vector("rng", draws)
        self.used = 0
        for draw in self.draws:
            if not 0 <= draw < 1:
                refuse("rng", draw, "a tape of draws in [0, 1)")

    def random(self) -> float:
        if self.used == len(self.draws):
            raise ValueError(f"rng is a spent tape: all {self.used} draws are used")
        self.used += 1
        return self.draws[self.used - 1]


def as_draws(rng: Randomness) -> Draws:
    """A generator or a tape as it is; a seed, a list of draws or None made into one."""
    if hasattr(rng, "random"):
        return cast(Draws, rng)
    if rng is None:
        return np.random.default_rng()
    if isinstance(rng, list | tuple | np.ndarray):
        return Tape(rng)
    return np.random.default_rng(any_seed("rng", cast(int, rng)))
