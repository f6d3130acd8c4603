"""A claim: something that must hold of an answer, whatever the draws behind it were."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.subjects.shared.fields import Record, spell
from rlref.conformance.subjects.shared.oracle import Oracle


class Breach(NamedTuple):
    clause: str
    field: str
    expected: str
    actual: str
    tolerance: float = 0.0


# Yields what is wrong with an answer. Only the first is used, so later ones may rely on earlier.
Claims = Callable[[Record, Record, Oracle], Iterator[Breach]]


def near(
    clause: str, field: str, actual: Any, expected: Any, tolerance: float = 0.0
) -> Iterator[Breach]:
    """Two numbers, or two lists, must be the same within the tolerance."""
    if np.ndim(expected) == 0:
        if not abs(actual - expected) <= tolerance:
            yield Breach(clause, field, spell(float(expected)), spell(float(actual)), tolerance)
    elif len(actual) != len(expected):
        yield Breach(clause, f"length of {field}", str(len(expected)), str(len(actual)))
    else:
        for i in np.flatnonzero(~(np.abs(np.subtract(actual, expected)) <= tolerance))[:1]:
            yield from near(clause, f"{field}[{i}]", actual[i], expected[i], tolerance)


def whole(clause: str, field: str, actual: float, least: int, most: int) -> Iterator[Breach]:
    if not (least <= actual <= most and actual == round(actual)):
        yield Breach(clause, field, f"a whole number from {least} to {most}", spell(actual))
