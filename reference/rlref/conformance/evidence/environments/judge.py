"""Comparisons of the steps of a flight."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, Steps
from rlref.conformance.evidence.environments.attribution import attribute
from rlref.conformance.evidence.environments.flight import Flight
from rlref.conformance.evidence.environments.log import SHOWN, STATE, Log, float32_text, read_log
from rlref.conformance.evidence.environments.replay import remembers, replay
from rlref.conformance.evidence.environments.rows import RESET, STEP
from rlref.conformance.evidence.environments.screening import with_screened_rows
from rlref.conformance.evidence.records import Example
from rlref.conformance.faults.fault import Fault
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.core.cartpole import START_RANGE

OPERATION = "gym"
BATCH = 200
FLAG_COLUMNS = np.arange(len(SHOWN)) >= len(STATE)


@dataclass(eq=False)
class TraceComparison(Comparison):
    log: Log
    judged: Any  # which columns of which rows answer to this clause
    lanes: list[int]  # the lane that each row's `lane` stands for; none in a scalar environment

    def rows(self) -> Any:
        return self.log.rows[self.judged.any(axis=1)]

    def example(self) -> Example:
        log, rows = self.log, self.log.rows
        i, column = np.argwhere(self.judged & log.wrong)[0]
        row, inputs = rows[i], {}
        if row["kind"] == STEP:
            inputs["state"] = " ".join(map(float32_text, row["before"]))
            inputs["action"] = f"{row['action']:.0f}"
            inputs["step"] = f"{row['elapsed'] + 1:.0f} of its episode"
        else:
            inputs["call"] = (
                "reset()" if row["kind"] == RESET else "the step after an episode ended"
            )
        if self.lanes:
            inputs["lane"] = str(self.lanes[int(row["lane"])])
        if row["kind"] == STEP and column >= len(STATE):
            inputs["new state"] = " ".join(map(float32_text, row["after"]))
        expected, shown = (float32_text(table[i, column]) for table in (log.expected, log.shown))
        if row["kind"] != STEP and column < len(STATE):
            return Example(inputs, SHOWN[column], f"{-START_RANGE} to {START_RANGE}", shown, "0")
        return Example(inputs, SHOWN[column], expected, shown, f"{log.tolerances[i, column]:.2g}")

    def suspects(self) -> frozenset[str]:
        if self.clause == "CART-6":
            return frozenset()  # a start is random, so only a sample of them can be reproduced
        return frozenset(name for name in clauses() if name.startswith(("CART", "ENV")))

    def reproduced_by(self, fault: Fault) -> bool:
        everything = np.arange(len(self.judged))
        if remembers(fault):
            return self.agrees(fault, everything)
        # Rows stand alone for this fault, so the wrong ones can clear it at once.
        wrong = (self.judged & self.log.wrong).any(axis=1)
        judged = everything[self.judged.any(axis=1)]
        return self.agrees(fault, everything[wrong][:BATCH]) and self.agrees(fault, judged)

    def agrees(self, fault: Fault, indices: Any) -> bool:
        log, outcomes = self.log, replay(self.log.rows, indices, fault)
        for first in range(0, len(indices), BATCH):
            part = indices[first : first + BATCH]
            model = np.array([(*o[0], *o[1:]) for o in itertools.islice(outcomes, BATCH)])
            shown = log.shown[part]
            agree = np.abs(model - shown) <= log.leeway[part]
            agree |= np.isnan(model) & np.isnan(shown)
            # The model starts from a rounded state, so right at a limit it may fall either way.
            excused = np.outer(log.near_a_limit[part] & ~log.wrong[part].any(axis=1), FLAG_COLUMNS)
            if (self.judged[part] & ~agree & ~excused).any():
                return False
        return True

    def steps(self) -> Steps | None:
        chosen = self.judged.any(axis=1) & (self.log.rows["kind"] == STEP)
        rows, tolerances = self.log.rows[chosen], self.log.leeway[chosen][:, STATE]
        before, after = rows["before"].T, rows["after"].T
        return Steps(before, rows["action"], after, tolerances.T, rows["terminated"] != 0)


def step_comparisons(flight: Flight) -> Iterator[Comparison]:
    all_rows, lanes = with_screened_rows(flight.rows, flight.summary)
    log = read_log(all_rows)
    wrong, judged = log.wrong, dict[str, Any]()
    for clause, rows, columns in attribute(log):
        judged.setdefault(clause, np.zeros_like(wrong))[np.ix_(rows, columns)] = True
    named_lanes = lanes if flight.summary.is_vector else []
    for clause, cells in sorted(judged.items()):
        cases, failed = (int(table.any(axis=1).sum()) for table in (cells, cells & wrong))
        if cases:
            yield TraceComparison(clause, OPERATION, cases, failed, log, cells, named_lanes)
