"""Comparisons of the rows of a trace with what a model expects of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.environments.expectations import Expectations
from rlref.conformance.evidence.environments.judging.attribution import responsibilities
from rlref.conformance.evidence.environments.trace import (
    HIDDEN,
    RESET,
    SHOWN,
    STATE,
    Mask,
    Trace,
    float32_text,
)
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.fields import spell
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.usage import GYM

START, OWN_STATE = "a start state", "the state that the step reached"


@dataclass(eq=False)
class TraceComparison(Comparison):
    expected: Expectations
    judged: Mask  # which columns of which rows answer to this clause
    lanes: list[int]  # the lane that each row's `lane` stands for; none in a scalar environment

    def trace(self) -> Trace:
        return self.expected.trace[np.flatnonzero(self.judged.any(axis=1))]

    @cached_property
    def wrong(self) -> Mask:
        return self.judged & self.expected.wrong

    def example(self) -> Example:
        return self.shown(*np.argwhere(self.wrong)[0])

    def shown(self, i: int, column: int) -> Example:
        expected, trace = self.expected, self.expected.trace
        inputs = {}
        if trace.is_step[i]:
            inputs["state"] = " ".join(map(float32_text, trace.before[i]))
            inputs["action"] = str(trace.action[i])
            inputs["step"] = f"{trace.elapsed[i] + 1} of its episode"
        elif trace.kind[i] == RESET:
            inputs["call"] = "reset()"
        else:
            inputs["call"] = "the step after an episode ended"
        if self.lanes:
            inputs["lane"] = str(self.lanes[trace.lane[i]])
        if trace.is_step[i] and column not in STATE:
            name = "predicted" if trace.is_hidden[i] else "new state"
            inputs[name] = " ".join(map(float32_text, trace.after[i]))

        if column in HIDDEN:
            due, shown = (OWN_STATE, START) if trace.is_hidden[i] else (START, OWN_STATE)
            return Example(inputs, "observation", due, shown, "0")
        shown = float32_text(trace.shown[i, column])
        if not trace.is_step[i] and column in STATE:
            low, high = map(spell, expected.physics.start_ranges[column])
            return Example(inputs, SHOWN[column], f"{low} to {high}", shown, "0")
        due, tolerance = float32_text(expected.due[i, column]), expected.tolerances[i, column]
        return Example(inputs, SHOWN[column], due, shown, f"{tolerance:.2g}")


def step_comparisons(trace: Trace, lanes: list[int], model: Model) -> list[TraceComparison]:
    expected = Expectations(trace, model)
    judged: dict[str, Mask] = {}
    for clause, rows, columns in responsibilities(expected):
        cells = judged.setdefault(clause, np.zeros_like(expected.wrong))
        for column in columns:
            cells[:, column] |= rows
    comparisons = []
    for clause, cells in sorted(judged.items()):
        cases, failed = (int(table.any(axis=1).sum()) for table in (cells, cells & expected.wrong))
        if cases:
            comparisons.append(TraceComparison(clause, GYM, cases, failed, expected, cells, lanes))
    return comparisons
