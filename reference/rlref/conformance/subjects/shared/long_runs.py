"""A long run as its recipe gives it, and the draws that recipes are made of."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

MOST_SEEDS = 12
STEPS = 1024  # draws are multiples of one over this, so that they are short to write


class Run(NamedTuple):
    inputs: Sequence[Any]
    draws: Sequence[float]  # they loop


# Runs in order of preference. The first that is fair at a precision makes its case.
Alternatives = Iterable[Run]


class Source:
    def __init__(self, seed: int) -> None:
        self.uniform = random.Random(seed).random

    def draws(self, n: int, low: float = 0, high: float = 1) -> list[float]:
        first, last = int(low * STEPS) + 1, int(high * STEPS) - 1
        return [(first + int(self.uniform() * (last - first + 1))) / STEPS for _ in range(n)]

    def start(self) -> list[float]:
        """Four equal draws, so that their order does not matter, and not too near the middle."""
        (draw,) = self.draws(1, 0, 0.4)
        return [draw if self.uniform() < 0.5 else 1 - draw] * 4


def sources() -> Iterator[Source]:
    return map(Source, range(MOST_SEEDS))
