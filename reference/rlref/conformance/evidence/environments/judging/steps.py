"""Comparisons of the rows of a trace with what a model expects of them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.driving.screening import with_screened_rows
from rlref.conformance.evidence.environments.expectations import Expectations
from rlref.conformance.evidence.environments.judging.attribution import responsibilities
from rlref.conformance.evidence.environments.judging.replay import BATCH, replay
from rlref.conformance.evidence.environments.trace import (
    RESET,
    SHOWN,
    STATE,
    Integers,
    Mask,
    Trace,
    float32_text,
)
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.selection import GYM
from rlref.conformance.subjects.cartpole.fitting import Steps, fitted_deviations
from rlref.conformance.subjects.cartpole.lanes import has_lane_deviations
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.subjects.shared.stages import Deviation, Model

FLAG_COLUMNS = np.arange(len(SHOWN)) >= len(STATE)


@dataclass(eq=False)
class TraceComparison(Comparison):
    model: Model
    expected: Expectations
    judged: Mask  # which columns of which rows answer to this clause
    lanes: list[int]  # the lane that each row's `lane` stands for; none in a scalar environment

    @cached_property
    def indices(self) -> Integers:
        return np.flatnonzero(self.judged.any(axis=1))

    def trace(self) -> Trace:
        return self.expected.trace[self.indices]

    def example(self) -> Example:
        expected, trace = self.expected, self.expected.trace
        i, column = np.argwhere(self.judged & expected.wrong)[0]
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
            inputs["new state"] = " ".join(map(float32_text, trace.after[i]))

        shown = float32_text(trace.shown[i, column])
        if not trace.is_step[i] and column in STATE:
            low, high = expected.physics.start_range
            return Example(inputs, SHOWN[column], f"{low} to {high}", shown, "0")
        due, tolerance = float32_text(expected.due[i, column]), expected.tolerances[i, column]
        return Example(inputs, SHOWN[column], due, shown, f"{tolerance:.2g}")

    @property
    def needs_a_sample(self) -> bool:
        return self.clause == "CART-6"

    def suspects(self) -> frozenset[str]:
        if self.needs_a_sample:
            return frozenset()
        return frozenset(name for name in clauses() if name.startswith(("CART", "ENV")))

    def reproduced_by(self, model: Model) -> bool:
        if has_lane_deviations(model):
            return self.agrees(model, np.arange(len(self.judged)))
        # Rows stand alone for this model, so the wrong ones can rule it out at once.
        return self.agrees(model, self.wrong_indices[:BATCH]) and self.agrees(model, self.indices)

    @cached_property
    def wrong_indices(self) -> Integers:
        return np.flatnonzero((self.judged & self.expected.wrong).any(axis=1))

    def agrees(self, model: Model, indices: Integers) -> bool:
        expected = self.expected
        outcomes = replay(expected.trace, indices, model)
        for first in range(0, len(indices), BATCH):
            part = indices[first : first + BATCH]
            modelled = np.array(
                [(*state, *rest) for state, *rest in itertools.islice(outcomes, BATCH)]
            )
            shown = expected.trace.shown[part]
            agree = np.abs(modelled - shown) <= expected.leeway[part]
            agree |= np.isnan(modelled) & np.isnan(shown)
            # The model starts from a rounded state, so right at a limit it may fall either way.
            may_differ = expected.near_a_limit[part] & ~expected.wrong[part].any(axis=1)
            if (self.judged[part] & ~agree & ~np.outer(may_differ, FLAG_COLUMNS)).any():
                return False
        return True

    def fitted(self) -> Iterator[Deviation]:
        chosen = self.judged.any(axis=1) & self.expected.trace.is_step
        made, tolerances = self.expected.trace[chosen], self.expected.leeway[chosen][:, STATE]
        steps = Steps(
            made.before.T, made.action.astype(float), made.after.T, tolerances.T, made.terminated
        )
        return fitted_deviations(self.clause, steps, self.model)


def step_comparisons(drive: Drive) -> Iterator[TraceComparison]:
    model = drive.plan.model
    trace, lanes = with_screened_rows(drive.trace, drive.summary, model)
    expected = Expectations(trace, model)
    judged: dict[str, Mask] = {}
    for clause, rows, columns in responsibilities(expected):
        judged.setdefault(clause, np.zeros_like(expected.wrong))[
            np.ix_(np.flatnonzero(rows), np.array(columns))
        ] = True
    named_lanes = lanes if drive.summary.is_vector else []
    for clause, cells in sorted(judged.items()):
        cases, failed = (int(table.any(axis=1).sum()) for table in (cells, cells & expected.wrong))
        if cases:
            yield TraceComparison(clause, GYM, cases, failed, model, expected, cells, named_lanes)
