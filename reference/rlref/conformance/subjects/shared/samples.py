"""A sample that is asked of a port's own generator, and what it is held against."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.stages import Deviation, Stage
from rlref.conformance.subjects.shared.statistics import Measure
from rlref.core.notation import Array

Numbers = Sequence[float]
RUNS = "short runs of each algorithm"
ORDINALS = ("first", "second", "third", "fourth")


@dataclass(frozen=True, eq=False)
class Sampling:
    """`n` answers to one request, cut into rows of the named columns."""

    name: str
    clause: str
    inputs: tuple[float | Numbers, ...]
    n: int
    columns: tuple[str, ...]
    numbers: Callable[[Record, Record], Numbers]  # from the request and one answer
    exact: Callable[[Array], Iterator[Measure]] | None = None  # else the model is sampled too
    size: int = 0  # how many numbers an answer holds, if not one row
    follows: Collection[Stage[Any]] = ()  # the stages that `exact` takes from the model
    measured: Callable[[Array], Iterator[Deviation]] | None = None  # from the rows themselves


def outcomes(
    inputs: tuple[float | Numbers, ...],
    n: int,
    columns: tuple[str, ...],
    numbers: Callable[[Record], Numbers],
) -> Sampling:
    """Short runs, whose outcomes must be distributed as the model's are."""
    return Sampling(RUNS, "RAND-3", inputs, n, columns, lambda given, answer: numbers(answer))


def thirds(iterations: Array) -> dict[str, Any]:
    place = (iterations - iterations.min()) / (np.ptp(iterations) + 1)
    names = ("early", "in the middle", "late")
    return {name: place * 3 // 1 == i for i, name in enumerate(names)}
