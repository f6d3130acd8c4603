"""Checks on arguments. Each returns its value as plain numbers, or raises a ValueError by name."""

import itertools
import math
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeGuard, cast

import numpy as np

from rlref.core.notation import Array, Vector

LARGEST_COUNT = 2**53  # above this, a float no longer holds every whole number
LONGEST_ITERATOR = 1_000_000  # as one may have no end


def refuse(name: str, value: object, wanted: str) -> NoReturn:
    try:
        given = reprlib.repr(value)
    except ValueError:  # Python does not print a number of thousands of digits
        given = "a huge number"
    raise ValueError(f"{name} must be {wanted}, not {given}") from None


def finite(name: str, value: float) -> float:
    try:
        if isinstance(value, float | int | np.floating | np.integer) and math.isfinite(value):
            return float(value)
    except OverflowError:
        pass
    refuse(name, value, "a finite number")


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


def count(name: str, value: int, least: int = 0, most: float = LARGEST_COUNT) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        refuse(name, value, f"a whole number, {least} or more")
    if value > most:
        refuse(name, value, f"at most {most:,}")
    return int(value)


def any_seed(name: str, value: int) -> int:
    return count(name, value, most=math.inf)


def one_of(name: str, value: int, choices: tuple[int, ...]) -> int:
    try:
        return choices[choices.index(value)]
    except ValueError:
        refuse(name, value, f"one of {choices}")


def in_order(value: Any, dimensions: int = 1) -> Any:
    """A sequence as it is, or what an iterator yields. Anything else is a TypeError."""
    if isinstance(value, Iterator):
        items = list(itertools.islice(value, LONGEST_ITERATOR + 1))
        if len(items) > LONGEST_ITERATOR:
            raise TypeError
        return items
    # A set has no order, and a mapping or a data frame would yield its keys.
    if not hasattr(value, "__getitem__") or isinstance(value, Mapping | str | bytes | bytearray):
        raise TypeError
    if getattr(value, "ndim", dimensions) != dimensions:
        raise TypeError
    return value


def is_tuple_of_finite_floats(value: object) -> TypeGuard[tuple[float, ...]]:
    """This is what a loop over steps passes back, so it is vouched for quickly and not copied."""
    if type(value) is not tuple:
        return False
    for number in value:
        if type(number) is not float:
            return False
    return math.isfinite(sum(value))


def each_one_of(name: str, values: Sequence[int], choices: tuple[int, ...]) -> Sequence[int]:
    try:
        items: Sequence[int] = in_order(values)
        if set(items) <= set(choices):
            return items
    except TypeError:
        pass
    refuse(name, values, f"a list of {choices}")


def vector(name: str, value: Vector, length: int | None = None) -> tuple[float, ...]:
    if is_tuple_of_finite_floats(value) and (length is None or len(value) == length):
        return value
    try:
        numbers = in_order(value)
        if length in (None, len(numbers)) and all(map(math.isfinite, numbers)):
            return tuple(map(float, numbers))
    except (TypeError, ValueError, OverflowError):
        pass
    refuse(name, value, "finite numbers" if length is None else f"{length} finite numbers")


def matrix(
    name: str, value: Sequence[Vector] | Array, rows: int, columns: int
) -> list[tuple[float, ...]]:
    try:
        if len(table := in_order(value, dimensions=2)) == rows:
            return [vector(name, row, columns) for row in table]
    except (TypeError, ValueError):
        pass
    refuse(name, value, f"{rows} rows of {columns} finite numbers")


def four(name: str, value: Vector) -> tuple[float, float, float, float]:
    return cast("tuple[float, float, float, float]", vector(name, value, 4))


def pair(name: str, value: Vector) -> tuple[float, float]:
    return cast("tuple[float, float]", vector(name, value, 2))


def require_no_overflow(*results: float) -> None:
    """For a learner or a search, in which an overflow would otherwise go on unseen as NaN."""
    if not all(map(math.isfinite, results)):
        raise ValueError("the run has overflowed: its step sizes or its spread must be smaller")
