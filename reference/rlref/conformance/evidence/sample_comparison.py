"""Comparisons of a sample that a port drew with its own generator."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.records import Example, Sample
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import Measure, detectable_gap, likeness, share
from rlref.core.notation import Array

Measurer = Callable[[Array], list[Measure]]


@dataclass(eq=False)
class SampleComparison(Comparison):
    name: str
    inputs: dict[str, str]
    rows: Array
    measure: Measurer
    two_samples: bool
    redraw: Callable[[Model], Array]
    suspects: frozenset[str]  # the clauses whose breach could show here

    def __post_init__(self) -> None:
        self.cases, self.failed = len(self.measures), sum(m.failed for m in self.measures)

    @cached_property
    def measures(self) -> list[Measure]:
        return self.measures_of(self.rows)

    def measures_of(self, rows: Array) -> list[Measure]:
        lost = share("answers that are errors, NaN or the wrong size", ~np.isfinite(rows), 0)
        return [lost] if lost.failed else self.measure(rows)

    def sample(self) -> Sample:
        n = len(self.rows)
        return Sample(self.name, self.operation, n, round(detectable_gap(n, self.two_samples), 4))

    def example(self) -> Example:
        worst = min(self.measures, key=lambda measure: measure.p_value)
        numbers = (f"{v:.4g}" for v in (worst.expected, worst.actual, worst.tolerance()))
        sample = {"sample": f"{len(self.rows):,} {self.name}"}
        return Example(self.inputs | sample, worst.name, *numbers)

    def resembles(self, model: Model) -> bool:
        """Whether the model's own sample passes as the port's does, or fails in the same ways."""
        rows = self.redraw(model)
        theirs = self.measures_of(rows)
        if not (self.failed and any(measure.failed for measure in theirs)):
            return not self.failed and not any(measure.failed for measure in theirs)
        if is_constant(self.rows) or is_constant(rows):  # whatever the one row is
            return is_constant(self.rows) and is_constant(rows)
        if len(theirs) != len(self.measures):
            return False
        if self.two_samples:
            columns = zip(self.rows.T, rows.T, strict=False)
            return all(likeness("", *pair).p_value > 1e-4 for pair in columns)
        return alike(self.measures, theirs)


def is_constant(rows: Array) -> bool:
    return bool((rows == rows[0]).all())


def departure(measure: Measure) -> float:
    """How far a measure is from the spec, in standard errors, roughly."""
    middle = (measure.actual + measure.expected) / 2
    variance = middle * (1 - middle) if measure.name.startswith("share") else 0.25
    is_allowed = measure.p_value == 1  # such as fewer repeats than the most that may happen
    return (
        0 if is_allowed else (measure.actual - measure.expected) / math.sqrt(variance / measure.n)
    )


def alike(one: list[Measure], other: list[Measure]) -> bool:
    """Whether two samples depart from the spec most in the same ways, and otherwise about alike."""
    a, b = (np.array([departure(measure) for measure in each]) for each in (one, other))
    sizes, gaps = np.maximum(abs(a), abs(b)), abs(a - b)
    gravest = sizes > 0.7 * sizes.max()
    agree_there = (gaps[gravest] < 4.5 + 0.15 * sizes[gravest]).all()
    return bool(agree_there and gaps.max() < 7 + 0.15 * sizes.max())
