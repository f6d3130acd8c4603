"""Following each lane's episode, and writing down what it shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.adapter import Adapter, Starts, Table
from rlref.conformance.evidence.environments.journal import Journal
from rlref.conformance.evidence.environments.reach import LaneReach, reach_of
from rlref.conformance.evidence.environments.rows import (
    AUTORESET,
    PACKED_ROW,
    RESET,
    STEP,
    could_be_a_start,
)
from rlref.conformance.evidence.environments.screening import Screen
from rlref.conformance.targets.environments.traits import lane_count
from rlref.conformance.targets.errors import UsageError

# A watched lane flies missions of its own, and all its rows are kept. The others are screened.
MOST_LANES, WATCHED_LANES = 4096, 32


class Lane:
    def __init__(self, index: int) -> None:
        self.index = index
        self.seen: Sequence[float] = (0.0,) * 4
        self.elapsed, self.ended, self.fell, self.cut_in = 0, False, False, False


class Recorder:
    def __init__(self, env: Any, journal: Journal) -> None:
        lanes = lane_count(env)
        if lanes is not None and not 1 <= lanes <= MOST_LANES:
            raise UsageError(f"num_envs must be from 1 to {MOST_LANES}, not {lanes}")
        self.journal, self.is_vector, self.num_envs = journal, lanes is not None, lanes or 1
        spread = np.linspace(0, self.num_envs - 1, min(self.num_envs, WATCHED_LANES))
        self.watched = spread.round().astype(int)
        self.lanes = [Lane(index) for index in self.watched.tolist()]
        summary = journal.summary
        summary.is_vector, summary.num_envs = self.is_vector, self.num_envs
        summary.watched = self.watched.tolist()
        journal.save()
        self.adapter = Adapter(env, journal)
        self.screen = Screen(journal) if self.num_envs > WATCHED_LANES else None
        self.keeps_rows = True

    def stop_keeping_rows(self) -> None:
        self.keeps_rows = False
        if self.screen:
            self.screen.keeps_rows = False

    def rows(self) -> Any:
        return self.journal.rows.read()

    def all_seen(self) -> Any:
        """The latest observation of every lane, watched or not."""
        return self.screen.seen.copy() if self.screen else np.array([x.seen for x in self.lanes])

    def all_elapsed(self) -> Any:
        if self.screen:
            return self.screen.elapsed.copy()
        return np.array([lane.elapsed for lane in self.lanes])

    def lane_reach(self) -> LaneReach:
        return self.screen.reach() if self.screen else reach_of(self.rows(), self.num_envs)

    def write(self, i: int, kind: int, action: int, shown: Sequence[float]) -> None:
        lane = self.lanes[i]
        if self.keeps_rows:
            context = self.journal.tick, i, kind, action, lane.elapsed, lane.ended, lane.cut_in
            self.journal.rows.append(PACKED_ROW.pack(*context, *lane.seen, *shown))
        lane.seen = shown[:4]
        if kind == STEP:
            lane.elapsed += 1
            lane.fell = bool(shown[5])
            lane.ended = lane.fell or bool(shown[6])
        else:
            lane.cut_in = kind == RESET and lane.elapsed > 0 and (self.is_vector or not lane.ended)
            lane.elapsed, lane.ended, lane.fell = 0, False, False

    def watched_part(self, table: Table) -> Any:
        return table[self.watched].tolist() if self.is_vector else table

    def reset(self, seed: int | None = None) -> None:
        table = self.adapter.reset(seed)
        for i, shown in enumerate(self.watched_part(table)):
            self.write(i, RESET, 0, shown)
        if self.screen:
            self.screen.reset(table)

    def step(self, actions: Sequence[int]) -> None:
        """Step the watched lanes by these actions. The others copy them."""
        pushed: Any = actions
        if self.screen:
            pushed = np.resize(actions, self.num_envs)
            pushed[self.watched] = actions
        self.step_all(pushed)

    def step_all(self, actions: Any) -> None:
        """Step every lane. A lane that has ended ignores its action and starts again."""
        if not self.is_vector:
            if self.lanes[0].ended:
                self.reset()
            else:
                self.write(0, STEP, actions[0], self.adapter.step(actions)[0][0])
            return
        actions = np.asarray(actions)
        table, starts = self.adapter.step(actions)
        shown, pushed = self.watched_part(table), actions[self.watched].tolist()
        if self.went_on_from_a_start(shown):
            starts |= self.learn_that_ends_are_hidden(table)
        for i in sorted(range(len(self.lanes)), key=lambda i: not self.lanes[i].ended):
            lane = self.lanes[i]
            if lane.ended:
                self.write(i, AUTORESET, 0, shown[i])
            else:
                self.write(i, STEP, pushed[i], shown[i])
            if lane.index in starts:
                self.write(i, AUTORESET, 0, [*starts[lane.index], 0, 0, 0])
        if self.screen:
            self.screen.step(actions, table)
            self.screen.restart(starts)
        if self.adapter.resets_by_hand and (mask := self.all_ended()).any():
            self.restart_ended(self.adapter.reset_lanes(mask))

    def all_ended(self) -> Any:
        return self.screen.ended if self.screen else np.array([lane.ended for lane in self.lanes])

    def restart_ended(self, seen: Any) -> None:
        starts = {lane: seen[lane].tolist() for lane in np.flatnonzero(self.all_ended()).tolist()}
        for i, lane in enumerate(self.lanes):
            if lane.ended:
                self.write(i, AUTORESET, 0, [*starts[lane.index], 0, 0, 0])
        if self.screen:
            self.screen.restart(starts)

    def went_on_from_a_start(self, shown: Any) -> bool:
        """Whether a lane showed a start when it fell, and has now been pushed from there."""
        return any(
            lane.fell and could_be_a_start(lane.seen) and not could_be_a_start(row[:4])
            for lane, row in zip(self.lanes, shown, strict=True)
        )

    def learn_that_ends_are_hidden(self, table: Table) -> Starts:
        """Catch up with the lanes that were reset a step ago, and give those that are reset now."""
        self.adapter.hides_ends = True
        self.restart_ended(self.all_seen())
        ended = np.flatnonzero(np.logical_or(table[:, 5], table[:, 6]))
        unshown = ended[could_be_a_start(table[ended, :4])]
        return {lane: table[lane, :4].tolist() for lane in unshown.tolist()}
