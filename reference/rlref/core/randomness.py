"""Randomness is an argument: every random choice is made from uniform draws in [0, 1)."""

from typing import Protocol


class Draws(Protocol):
    def random(self) -> float: ...
