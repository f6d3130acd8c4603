"""Trials of a sample that a port drew with its own generator."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlref.conformance.checks.statistics import Measure, detectable_gap, likeness, share
from rlref.conformance.faults.fault import Fault
from rlref.conformance.result import Example, Sample
from rlref.conformance.trial import Trial
from rlref.core.arguments import Array

Measurer = Callable[[Array], list[Measure]]


@dataclass(eq=False)
class SampledTrial(Trial):
    name: str
    inputs: dict[str, str]
    rows: Array
    measure: Measurer
    two_samples: bool
    redraw: Callable[[Fault], Array]
    clauses: frozenset[str]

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

    def suspects(self) -> frozenset[str]:
        return self.clauses

    def reproduced_by(self, fault: Fault) -> bool:
        """Whether the fault's own sample fails too, and agrees with the port's on every measure."""
        rows = self.redraw(fault)
        theirs = self.measures_of(rows)
        if len(theirs) != len(self.measures) or not any(measure.failed for measure in theirs):
            return False
        if self.two_samples:
            return all(
                likeness("", *pair).p_value > 1e-4
                for pair in zip(self.rows.T, rows.T, strict=False)
            )
        return all(map(alike, self.measures, theirs))


def alike(one: Measure, other: Measure) -> bool:
    """Whether both pass, or both depart from the spec by about as much."""
    if not (one.failed or other.failed):
        return True
    if max(one.p_value, other.p_value) > 0.1:
        return False
    middle = (one.actual + other.actual) / 2
    variance = middle * (1 - middle) if one.name.startswith("share") else 0.25
    chance = 6 * np.sqrt(2 * variance / one.n) + 5 / one.n
    return bool(abs(one.actual - other.actual) <= chance + 0.1 * abs(middle - one.expected))
