"""Inputs built from a few kinds of choice, which a plain generator or Hypothesis can make.

No maths library is used: a choice gives the same input on every machine.
"""

import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
Inputs = tuple[Any, ...]  # a request's fields, in order
STEPS = 2**52


class InputSource:
    """Smaller choices give simpler inputs, which is what makes a shrunk failure readable."""

    def __init__(self, up_to: Callable[[int], int], most_digits: int = 15) -> None:
        self.up_to = up_to
        self.digits = min(most_digits, self.among(1, 2, 4, 15, 15, 15))

    def integer(self, low: int, high: int) -> int:
        return low + self.up_to(high - low)

    def among(self, *options: T) -> T:
        return options[self.up_to(len(options) - 1)]

    def one_in(self, n: int) -> bool:
        return self.integer(1, n) == n

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.up_to(STEPS) / STEPS

    def around_zero(self, bound: float) -> float:
        choice = self.up_to(STEPS)
        size = bound * (choice / STEPS)
        return -size if choice % 2 else size

    def real(self, low: float, high: float) -> float:
        return min(max(round(self.between(low, high), self.digits), low), high)

    def signed(self, bound: float) -> float:
        """A number from −bound to bound."""
        value = round(self.around_zero(bound), self.digits + (bound < 1))
        return value or 0.0  # and never −0

    def power(self, low: int, high: int) -> float:
        """A number from 10**low to 10**high, with every order of magnitude as likely."""
        return float(f"{self.real(1, 10)}e{high - 1 - self.up_to(high - 1 - low)}")

    def reals(self, n: int, bound: float) -> tuple[float, ...]:
        return tuple(self.signed(bound) for _ in range(n))

    def bulk(self) -> "InputSource":
        """A source for long lists. It costs one choice, as Hypothesis is slow over many."""
        return seeded(self.up_to(2**20), self.digits)

    def draws(self) -> Iterator[float]:
        generator, digits = random.Random(self.up_to(2**20)), max(self.digits, 3)
        # The very ends are left to probes: tolerances for a normal value grow there.
        while_asked = itertools.repeat(None)
        return (round(0.001 + 0.998 * generator.random(), digits) for _ in while_asked)


def seeded(seed: int | str, most_digits: int = 15) -> InputSource:
    # Python promises that `random()` keeps its stream, and promises that of no other method.
    uniform = random.Random(seed).random
    return InputSource(lambda most: int(uniform() * (most + 1)), most_digits)


def tape(*first: float, seed: int = 0) -> Iterator[float]:
    """The given draws, and then as many others as are asked for."""
    return itertools.chain(first, seeded(seed, 3).draws())


GRID = 2**15


def on_grid(draw: float) -> float:
    """The nearest such draw, short of 0 and 1, where only a tape could make a difference show."""
    return min(max(round(draw * GRID), 1), GRID - 1) / GRID
