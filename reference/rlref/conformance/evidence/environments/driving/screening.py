"""Judging every lane of a wide environment, a block of rows at a time, in bounded memory.

The rows are then dropped, except for a few of each kind that is wrong.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.expectations import Expectations
from rlref.conformance.evidence.environments.journal import Journal, Summary
from rlref.conformance.evidence.environments.reach import LaneReach
from rlref.conformance.evidence.environments.trace import (
    AUTORESET,
    RESET,
    ROW,
    SHOWN,
    STEP,
    Integers,
    Trace,
)
from rlref.conformance.subjects.cartpole.lanes import without_lane_deviations
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.environments.environment import Starts, Table

BLOCK = 4096
KEPT_OF_EACH_KIND = 2


class Screen:
    """The state of all the lanes as arrays, kept as `Recorder` keeps that of the watched ones."""

    def __init__(self, journal: Journal, model: Model) -> None:
        n = journal.summary.num_envs
        self.journal, self.model = journal, model
        self.lanes, self.keeps_rows = np.arange(n), True
        self.seen, self.elapsed = np.zeros((n, 4)), np.zeros(n, int)
        self.ended, self.cut_in = np.zeros(n, bool), np.zeros(n, bool)

    def reset(self, tick: int, table: Table) -> None:
        self.write(tick, slice(None), RESET, 0, table)

    def step(self, tick: int, actions: Any, table: Table, hidden: list[int]) -> None:
        self.write(tick, slice(None), np.where(self.ended, AUTORESET, STEP), actions, table, hidden)

    def restart(self, tick: int, starts: Starts) -> None:
        if starts:
            table = np.array([[*start, 0, 0, 0] for start in starts.values()])
            self.write(tick, np.array(list(starts)), AUTORESET, 0, table)

    def write(
        self,
        tick: int,
        lanes: Any,
        kind: Any,
        actions: Any,
        table: Table,
        hidden: Sequence[int] = (),
    ) -> None:
        new = Trace(np.zeros(len(table), ROW))
        new.tick[:], new.lane[:], new.kind[:], new.action[:] = (
            tick,
            self.lanes[lanes],
            kind,
            actions,
        )
        new.before[:], new.elapsed[:] = self.seen[lanes], self.elapsed[lanes]
        new.had_ended[:], new.cut_in[:] = self.ended[lanes], self.cut_in[lanes]
        new.shown[:, :-1] = table
        if hidden:
            new.shown[hidden, -1] = True

        cuts_in = (new.kind == RESET) & (new.elapsed > 0)
        self.cut_in[lanes] = np.where(new.is_step, new.cut_in, cuts_in)
        self.seen[lanes] = new.after
        self.elapsed[lanes] = (new.elapsed + 1) * new.is_step
        self.ended[lanes] = new.is_step & new.is_ending
        if self.keeps_rows:
            self.journal.unscreened.append(new.rows.tobytes())
            if len(self.journal.unscreened) >= BLOCK:
                screen_block(self.journal, self.model)


def kinds_of_wrong(trace: Trace, model: Model) -> tuple[Integers, Integers]:
    """The row of each wrong cell, and a number for its column and its place in the episode."""
    indices, kinds = np.nonzero(Expectations(trace, without_lane_deviations(model)).wrong)
    wrong = trace[indices]
    places = wrong.is_step, wrong.is_ending, wrong.elapsed + 1 >= model.part(Physics).time_limit
    for bit, place in enumerate(places):
        kinds = kinds + len(SHOWN) * 2**bit * place
    return indices, kinds


def screen_block(journal: Journal, model: Model) -> LaneReach:
    """Judge the rows that are waiting, and give what all the lanes have reached so far."""
    summary, block = journal.summary, journal.unscreened.read()
    reach = LaneReach(model.part(Physics), summary.num_envs, summary.reach)
    reach.add(block)
    indices, kinds = kinds_of_wrong(block, model)
    if new_kinds := set(np.unique(kinds).tolist()) - summary.wrong_rows.keys():
        for kind in new_kinds:
            kept = block[indices[kinds == kind][:KEPT_OF_EACH_KIND]]
            summary.wrong_rows[kind] = kept.rows.tobytes()
        journal.save()
    journal.unscreened.clear()
    return reach


def with_screened_rows(trace: Trace, summary: Summary, model: Model) -> tuple[Trace, list[int]]:
    """The watched rows, then wrong rows of kinds that they lack; and the lanes that they name."""
    lanes = list(summary.watched)
    shown = set(kinds_of_wrong(trace, model)[1].tolist()) if summary.wrong_rows else set()
    others = Trace.of(
        b"".join(rows for kind, rows in summary.wrong_rows.items() if kind not in shown)
    )
    if not len(others):
        return trace, lanes
    # One row may be wrong in several ways.
    _, firsts = np.unique([others.tick, others.lane, others.kind], axis=1, return_index=True)
    added = others[np.sort(firsts)]
    indices, places = np.unique(added.lane, return_inverse=True)
    added.lane[:] = len(lanes) + places
    return Trace(np.concatenate([trace.rows, added.rows], dtype=ROW)), lanes + indices.tolist()
