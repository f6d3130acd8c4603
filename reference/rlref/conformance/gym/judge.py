"""Trials of each step of a flight, judged from the observation before it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlref.conformance.clauses import clauses
from rlref.conformance.faults.fault import Fault
from rlref.conformance.gym.flight import Flight
from rlref.conformance.gym.recorder import AUTORESET, RESET, STEP
from rlref.conformance.gym.replay import could_be_a_start, remembers, replay
from rlref.conformance.operations.cartpole import COMPONENTS, FLOAT32_BAND
from rlref.conformance.operations.margins import leeway, step_tolerances
from rlref.conformance.operations.precision import FLOAT32
from rlref.conformance.result import Example
from rlref.conformance.trial import Steps, Trial
from rlref.core.arguments import Array
from rlref.core.cartpole import START_RANGE, TIME_LIMIT, advance, has_failed

OPERATION = "gym"
# What a row shows, as columns.
SHOWN = (*COMPONENTS, "reward", "terminated", "truncated")
POSITIONS, VELOCITIES, REWARD, TERMINATED, TRUNCATED = [0, 2], [1, 3], [4], [5], [6]
STATE, OUTCOME = [0, 1, 2, 3], [4, 5, 6]
BATCH = 200
FLAG_COLUMNS = np.arange(len(SHOWN)) >= len(STATE)


@dataclass(frozen=True)
class Log:
    """A flight's rows, and for each the columns shown, expected and tolerated."""

    flight: Flight
    shown: Array
    expected: Array
    tolerances: Array
    near_a_limit: Any

    @cached_property
    def wrong(self) -> Any:
        return ~(np.abs(self.shown - self.expected) <= self.tolerances)

    @cached_property
    def leeway(self) -> Any:
        return leeway(self.tolerances, np.nan_to_num(self.shown - self.expected), FLOAT32)


def read_log(flight: Flight) -> Log:
    rows = flight.rows
    before, after = rows["before"].T, rows["after"].T
    shown = np.column_stack([rows["after"], *(rows[name] for name in SHOWN[4:])])
    sin, cos, ones = np.sin(before[2]), np.cos(before[2]), np.ones(len(rows))
    surely, maybe = (has_failed(after * (1 + way * FLOAT32_BAND)) for way in (-1, 1))
    moved, late = advance(before, rows["action"], sin, cos), rows["elapsed"] + 1 >= TIME_LIMIT
    expected = np.column_stack([*moved, ones, surely, late])
    # What a step pays after a failure that the environment missed is not this clause's concern.
    unjudged = has_failed(before * (1 + FLOAT32_BAND)) * 1e9
    flags = unjudged, np.not_equal(surely, maybe), 0 * ones
    tolerances = np.column_stack([*step_tolerances(before, sin, cos, FLOAT32), *flags])
    starts = rows["kind"] != STEP
    expected[starts], tolerances[starts] = 0, [START_RANGE * (1 + FLOAT32.eps)] * 4 + [0] * 3
    near = has_failed(after * (1 - 3 * FLOAT32_BAND)) != has_failed(after * (1 + 3 * FLOAT32_BAND))
    return Log(flight, shown, expected, tolerances, near)


@dataclass(eq=False)
class FlightTrial(Trial):
    log: Log
    judged: Any  # which columns of which rows answer to this clause

    def example(self) -> Example:
        log, rows = self.log, self.log.flight.rows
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
        if log.flight.is_vector:
            inputs["lane"] = str(log.flight.watched[int(row["lane"])])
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
        log, outcomes = self.log, replay(self.log.flight.rows, indices, fault)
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
        chosen = self.judged.any(axis=1) & (self.log.flight.rows["kind"] == STEP)
        rows, tolerances = self.log.flight.rows[chosen], self.log.leeway[chosen][:, STATE]
        before, after = rows["before"].T, rows["after"].T
        return Steps(before, rows["action"], after, tolerances.T, rows["terminated"] != 0)


def float32_text(value: float) -> str:
    return str(np.float32(value)).removesuffix(".0")


def attribute(log: Log) -> Iterator[tuple[str, Any, list[int]]]:
    """Which rows and columns each clause answers for."""
    rows, wrong = log.flight.rows, log.wrong
    stepped, ending = rows["kind"] == STEP, (rows["terminated"] != 0) | (rows["truncated"] != 0)
    moved_wrongly = stepped & wrong[:, STATE].any(axis=1)
    standing_still = (rows["after"] == rows["before"]).all(axis=1)
    only_at_ends = not (moved_wrongly & ~ending).any()
    hidden = could_be_a_start(rows["after"]) & (only_at_ends | (rows["terminated"] != 0))
    hidden = ending & moved_wrongly & (hidden | (only_at_ends & standing_still))
    yield "ENV-2", stepped & ending & (hidden | ~moved_wrongly), STATE
    yield "ENV-2", rows["kind"] == AUTORESET, OUTCOME
    stepped &= ~hidden

    # A reset() that left an automatic one pending shows as a second start.
    after_cutting_in = stepped & follows_an_interruption(rows)
    first_steps = after_cutting_in & (rows["elapsed"] == 0)
    restarted = first_steps & moved_wrongly & could_be_a_start(rows["after"])
    yield "ENV-1", restarted, STATE
    stepped &= ~restarted

    # A fault of physics would show when no other lane is resetting, too.
    resets = rows["tick"][rows["kind"] == AUTORESET]
    beside_a_reset = stepped & (np.isin(rows["tick"], resets) | np.isin(rows["tick"] - 1, resets))
    disturbed = moved_wrongly & beside_a_reset
    if disturbed.sum() < max(20, 3 * (stepped & moved_wrongly & ~beside_a_reset).sum()):
        disturbed &= standing_still  # which no physics does
    yield "ENV-3", beside_a_reset & (disturbed | ~moved_wrongly), STATE
    stepped &= ~disturbed

    yield "CART-1", stepped, POSITIONS
    yield "CART-2", stepped, VELOCITIES
    last_step = rows["elapsed"] + 1 >= TIME_LIMIT
    flagged_wrongly = wrong[:, TERMINATED[0]] & stepped
    timing = last_step | (flagged_wrongly & (rows["truncated"] != 0) & (rows["terminated"] != 0))
    yield "CART-3", stepped & ~timing, TERMINATED
    yield "CART-5", stepped & timing, TERMINATED
    yield "CART-4", stepped, REWARD

    # Likewise a wrong time limit would show in episodes that no reset() cut in before.
    after_cutting_in &= stepped
    mistimed = stepped & wrong[:, TRUNCATED[0]]
    if (mistimed & ~after_cutting_in).any():
        after_cutting_in &= ~mistimed
    yield "ENV-1", after_cutting_in, TRUNCATED
    yield "CART-5", stepped & ~after_cutting_in, TRUNCATED
    yield "CART-6", rows["kind"] != STEP, STATE


def follows_an_interruption(rows: Any) -> Any:
    """For each row, whether its episode began with a `reset()` that was not simply its turn."""
    is_vector = (rows["kind"] == AUTORESET).any()
    cut_in = (rows["kind"] == RESET) & (rows["elapsed"] > 0) & (is_vector | (rows["ended"] == 0))
    follows = np.zeros(len(rows), bool)
    for lane in np.unique(rows["lane"]):
        own = np.flatnonzero(rows["lane"] == lane)
        latest_start = np.maximum.accumulate(np.where(rows["kind"][own] != STEP, own, own[0]))
        follows[own] = cut_in[latest_start]
    return follows


def step_trials(flight: Flight) -> Iterator[Trial]:
    with np.errstate(all="ignore"):
        log = read_log(flight)
        wrong, judged = log.wrong, dict[str, Any]()
        for clause, rows, columns in attribute(log):
            judged.setdefault(clause, np.zeros_like(wrong))[np.ix_(rows, columns)] = True
    for clause, cells in sorted(judged.items()):
        cases, failed = (int(table.any(axis=1).sum()) for table in (cells, cells & wrong))
        if cases:
            yield FlightTrial(clause, OPERATION, cases, failed, log, cells)
