"""Checks on arguments. Each returns its value as plain numbers, or raises a ValueError by name.

They change no valid value, so a port may leave them out.
"""

import math
import reprlib
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Vector = Sequence[float] | NDArray[np.floating[Any]]


def refuse(name: str, value: object, wanted: str) -> NoReturn:
    raise ValueError(f"{name} must be {wanted}, not {reprlib.repr(value)}") from None


def finite(name: str, value: float) -> float:
    if not isinstance(value, float | int | np.floating | np.integer) or not math.isfinite(value):
        refuse(name, value, "a finite number")
    return float(value)


def non_negative(name: str, value: float) -> float:
    if finite(name, value) < 0:
        refuse(name, value, "0 or more")
    return float(value)


def positive(name: str, value: float) -> float:
    if finite(name, value) <= 0:
        refuse(name, value, "more than 0")
    return float(value)


def fraction(name: str, value: float) -> float:
    if not 0 <= finite(name, value) <= 1:
        refuse(name, value, "from 0 to 1")
    return float(value)


def proper_fraction(name: str, value: float) -> float:
    if not 0 < finite(name, value) < 1:
        refuse(name, value, "strictly between 0 and 1")
    return float(value)


def count(name: str, value: int, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        refuse(name, value, f"a whole number, {least} or more")
    if value > most:
        refuse(name, value, f"at most {most:,}")
    return int(value)


def one_of(name: str, value: int, choices: tuple[int, ...]) -> int:
    try:
        return choices[choices.index(value)]
    except ValueError:
        refuse(name, value, f"one of {choices}")


def each_one_of(name: str, values: Sequence[int], choices: tuple[int, ...]) -> Sequence[int]:
    try:
        if set(values) <= set(choices):
            return values
    except TypeError:
        pass
    refuse(name, values, f"a list of {choices}")


def vector(name: str, value: Vector, length: int | None = None) -> tuple[float, ...]:
    try:
        if length is None or len(value) == length:
            # The inner loops pass tuples of floats, which one sum is enough to vouch for.
            if type(value) is tuple and type(total := sum(value)) is float and math.isfinite(total):
                return value
            if all(map(math.isfinite, value)):
                return tuple(map(float, value))
    except TypeError:
        pass
    refuse(name, value, "finite numbers" if length is None else f"{length} finite numbers")


def matrix(
    name: str, value: Sequence[Vector] | Array, rows: int, columns: int
) -> list[tuple[float, ...]]:
    try:
        if len(value) == rows:
            return [vector(name, row, columns) for row in value]
    except (TypeError, ValueError):
        pass
    refuse(name, value, f"{rows} rows of {columns} finite numbers")
