"""Judging every lane of a wide environment, a block of rows at a time, in bounded memory.

The rows are then dropped, except for a few of each kind that is wrong.
"""

from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.adapter import Starts, Table
from rlref.conformance.evidence.environments.journal import Journal, Summary
from rlref.conformance.evidence.environments.log import SHOWN, read_log
from rlref.conformance.evidence.environments.reach import LaneReach
from rlref.conformance.evidence.environments.rows import AUTORESET, RESET, ROW, STEP, is_ending
from rlref.core.cartpole import TIME_LIMIT

BLOCK = 4096
KEPT_OF_EACH_KIND = 2


class Screen:
    """The state of all the lanes as arrays, kept as `Recorder` keeps that of the watched ones."""

    def __init__(self, journal: Journal) -> None:
        n = journal.summary.num_envs
        self.journal, self.lanes, self.keeps_rows = journal, np.arange(n), True
        self.seen, self.elapsed = np.zeros((n, 4)), np.zeros(n)
        self.ended, self.cut_in = np.zeros(n, bool), np.zeros(n, bool)

    def reset(self, table: Table) -> None:
        self.write(slice(None), RESET, 0, table)

    def step(self, actions: Any, table: Table) -> None:
        self.write(slice(None), np.where(self.ended, AUTORESET, STEP), actions, table)

    def restart(self, starts: Starts) -> None:
        if starts:
            table = np.array([[*start, 0, 0, 0] for start in starts.values()])
            self.write(np.array(list(starts)), AUTORESET, 0, table)

    def write(self, lanes: Any, kind: Any, actions: Any, table: Table) -> None:
        rows = np.empty(len(table), ROW)
        rows["tick"], rows["lane"] = self.journal.tick, self.lanes[lanes]
        rows["kind"], rows["action"] = kind, actions
        rows["elapsed"], rows["ended"] = self.elapsed[lanes], self.ended[lanes]
        rows["cut_in"], rows["before"] = self.cut_in[lanes], self.seen[lanes]
        rows["after"] = table[:, :4]
        rows["reward"], rows["terminated"], rows["truncated"] = table[:, 4:].T

        stepped = rows["kind"] == STEP
        cuts_in = (rows["kind"] == RESET) & (rows["elapsed"] > 0)
        self.cut_in[lanes] = np.where(stepped, self.cut_in[lanes], cuts_in)
        self.seen[lanes] = table[:, :4]
        self.elapsed[lanes] = (rows["elapsed"] + 1) * stepped
        self.ended[lanes] = stepped & is_ending(rows)
        if self.keeps_rows:
            self.journal.unscreened.append(rows.tobytes())
            if len(self.journal.unscreened) >= BLOCK:
                screen_block(self.journal)

    def reach(self) -> LaneReach:
        return screen_block(self.journal)


def kinds_of_wrong(rows: Any) -> tuple[Any, Any]:
    """The row of each wrong cell, and a number for its column and its place in the episode."""
    indices, kinds = np.nonzero(read_log(rows).wrong)
    wrong = rows[indices]
    places = wrong["kind"] == STEP, is_ending(wrong), wrong["elapsed"] + 1 >= TIME_LIMIT
    for bit, place in enumerate(places):
        kinds = kinds + len(SHOWN) * 2**bit * place
    return indices, kinds


def screen_block(journal: Journal) -> LaneReach:
    summary, rows = journal.summary, journal.unscreened.read()
    if summary.screened is None:
        summary.screened = LaneReach(summary.num_envs)
    summary.screened.add(rows)
    indices, kinds = kinds_of_wrong(rows)
    if new_kinds := set(np.unique(kinds).tolist()) - summary.wrong_rows.keys():
        for kind in new_kinds:
            summary.wrong_rows[kind] = rows[indices[kinds == kind][:KEPT_OF_EACH_KIND]]
        journal.save()
    journal.unscreened.clear()
    return summary.screened


def with_screened_rows(rows: Any, summary: Summary) -> tuple[Any, list[int]]:
    """The watched rows, then wrong rows of kinds that they lack; and the lanes that they name."""
    lanes = list(summary.watched)
    shown = set(kinds_of_wrong(rows)[1].tolist()) if summary.wrong_rows else set()
    others = {
        (row["tick"], row["lane"], row["kind"]): row
        for kind, kept in summary.wrong_rows.items()
        if kind not in shown
        for row in kept
    }
    if not others:
        return rows, lanes
    added = np.array(list(others.values()), ROW)
    indices, places = np.unique(added["lane"].astype(int), return_inverse=True)
    added["lane"] = len(lanes) + places
    return np.concatenate([rows, added]), lanes + indices.tolist()
