"""Following each lane's episode, and writing down what it shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.restarts import Restarts
from rlref.conformance.evidence.environments.driving.screening import Screen, screen_block
from rlref.conformance.evidence.environments.journal import Journal
from rlref.conformance.evidence.environments.reach import LaneReach, reach_of
from rlref.conformance.evidence.environments.trace import (
    AUTORESET,
    PACKED_ROW,
    RESET,
    STEP,
    Integers,
    Mask,
    Trace,
)
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.environments.environment import Environment, Starts, Stepped
from rlref.core.notation import LEFT, Action, Array

# A watched lane has scenarios of its own, and all its rows are kept. The others are screened.
WATCHED_LANES = 32


class WatchedLane:
    def __init__(self, index: int) -> None:
        self.index = index
        self.seen: Sequence[float] = (0.0,) * 4
        self.elapsed, self.ended, self.cut_in = 0, False, False
        # How it handles: the action that pushes left, and its share of the usual room to lean.
        self.left, self.room = LEFT, 1.0


class Recorder:
    def __init__(self, env: Environment, journal: Journal, model: Model) -> None:
        self.env, self.journal, self.model = env, journal, model
        self.is_vector, self.num_envs = env.is_vector, env.num_envs
        spread = np.linspace(0, self.num_envs - 1, min(self.num_envs, WATCHED_LANES))
        self.watched = spread.round().astype(int)
        self.lanes = [WatchedLane(index) for index in self.watched.tolist()]
        summary = journal.summary
        summary.is_vector, summary.num_envs = self.is_vector, self.num_envs
        summary.watched = self.watched.tolist()
        self.screen = Screen(journal, model) if self.num_envs > WATCHED_LANES else None
        self.restarts = Restarts(model.part(Physics))
        self.keeps_rows = True
        self.tick = journal.calls  # past every tick of an earlier environment

    def stop_keeping_rows(self) -> None:
        self.keeps_rows = False
        if self.screen:
            self.screen.keeps_rows = False

    def trace(self) -> Trace:
        return self.journal.trace.read()

    def all_seen(self) -> Array:
        """The latest observation of every lane, watched or not."""
        if self.screen:
            return self.screen.seen.copy()
        return np.array([lane.seen for lane in self.lanes])

    def all_elapsed(self) -> Integers:
        if self.screen:
            return self.screen.elapsed.copy()
        return np.array([lane.elapsed for lane in self.lanes])

    def all_ended(self) -> Mask:
        if self.screen:
            return self.screen.ended
        return np.array([lane.ended for lane in self.lanes])

    def write(
        self, i: int, kind: int, action: int, shown: Sequence[float], is_hidden: bool = False
    ) -> None:
        lane = self.lanes[i]
        if self.keeps_rows:
            context = self.tick, i, lane.elapsed, kind, action, lane.ended, lane.cut_in
            self.journal.trace.append(PACKED_ROW.pack(*lane.seen, *shown, is_hidden, *context))
        lane.seen = shown[:4]
        if kind == STEP:
            lane.elapsed += 1
            lane.ended = bool(shown[5] or shown[6] or is_hidden)
        else:
            lane.cut_in = kind == RESET and lane.elapsed > 0 and (self.is_vector or not lane.ended)
            lane.elapsed, lane.ended = 0, False

    def reset(self, seed: int | None = None) -> None:
        table = self.env.reset(seed)
        self.restarts.note_reset(table)
        self.tick += 1
        for i, shown in enumerate(table[self.watched].tolist() if self.is_vector else table):
            self.write(i, RESET, 0, shown)
        if self.screen:
            self.screen.reset(self.tick, table)

    def step(self, actions: Sequence[Action]) -> None:
        """Step the watched lanes by these actions. The others copy them."""
        pushed: Any = actions
        if self.screen:
            pushed = np.resize(actions, self.num_envs)
            pushed[self.watched] = actions
        self.step_all(pushed)

    def step_all(self, actions: Any) -> None:
        """Step every lane. A lane that has ended ignores its action and starts again."""
        if self.is_vector:
            actions = np.asarray(actions)
            self.write_lanes(actions, self.env.step(actions))
        elif self.lanes[0].ended:
            self.reset()
        else:
            self.write_step(actions[0], self.env.step(actions).table[0])

    def unmask(self, actions: Integers, stepped: Stepped) -> Starts:
        return self.restarts.unmask(
            self.all_seen(), self.all_elapsed(), ~self.all_ended(), actions, stepped
        )

    def write_step(self, action: Action, shown: list[float]) -> None:
        """Of a scalar environment. After a flag it is reset, whatever it showed."""
        self.tick += 1
        starts: Starts = {}
        if self.restarts.may_be_one(self.lanes[0].seen, shown):
            table = np.array([shown], float)
            starts = self.unmask(np.array([action]), Stepped(table, {}))
            shown = table[0].tolist()
        self.write(0, STEP, action, shown, is_hidden=bool(starts))
        if starts and not (shown[5] or shown[6]):
            self.write_start(0, starts)

    def write_lanes(self, actions: Integers, stepped: Stepped) -> None:
        self.tick += 1
        if earlier := self.restarts.begun_a_step_ago(actions, stepped.table):
            for i in range(len(self.lanes)):
                self.write_start(i, earlier)
            if self.screen:
                self.screen.restart(self.tick, earlier)
        shown, pushed = stepped.table[self.watched].tolist(), actions[self.watched].tolist()
        hidden: Starts = {}
        may_be_one = self.restarts.may_be_one
        if self.screen or any(
            not lane.ended and may_be_one(lane.seen, row)
            for lane, row in zip(self.lanes, shown, strict=True)
        ):
            hidden = self.unmask(actions, stepped)
        if hidden:
            shown = stepped.table[self.watched].tolist()
        starts = self.restarts.begun(hidden, stepped)

        # Resets come first, so that a model of the lanes can replay what they do to the others.
        for i in sorted(range(len(self.lanes)), key=lambda i: not self.lanes[i].ended):
            if self.lanes[i].ended:
                self.write(i, AUTORESET, 0, shown[i])
            else:
                self.write(i, STEP, pushed[i], shown[i], self.lanes[i].index in hidden)
            if starts:
                self.write_start(i, starts)
        if self.screen:
            self.screen.step(self.tick, actions, stepped.table, list(hidden))
            self.screen.restart(self.tick, starts)

    def write_start(self, i: int, starts: Starts) -> None:
        if start := starts.get(self.lanes[i].index):
            self.write(i, AUTORESET, 0, [*start, 0, 0, 0])


def lane_reach(journal: Journal, model: Model) -> LaneReach:
    if journal.summary.num_envs > WATCHED_LANES:
        return screen_block(journal, model)
    return reach_of(journal.trace.read(), model.part(Physics), journal.summary.num_envs)
