"""Following each lane's episode, and writing down what it shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.screening import Screen, screen_block
from rlref.conformance.evidence.environments.journal import Journal
from rlref.conformance.evidence.environments.reach import LaneReach, reach_of
from rlref.conformance.evidence.environments.trace import (
    AUTORESET,
    PACKED_ROW,
    RESET,
    STEP,
    Integers,
    Trace,
)
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.environments.environment import Environment, Starts, Stepped
from rlref.core.notation import Action, Array

# A watched lane has scenarios of its own, and all its rows are kept. The others are screened.
WATCHED_LANES = 32


class WatchedLane:
    def __init__(self, index: int) -> None:
        self.index = index
        self.seen: Sequence[float] = (0.0,) * 4
        self.elapsed, self.ended, self.cut_in = 0, False, False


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

    def write(self, i: int, kind: int, action: int, shown: Sequence[float]) -> None:
        lane = self.lanes[i]
        if self.keeps_rows:
            context = self.tick, i, lane.elapsed, kind, action, lane.ended, lane.cut_in
            self.journal.trace.append(PACKED_ROW.pack(*lane.seen, *shown, *context))
        lane.seen = shown[:4]
        if kind == STEP:
            lane.elapsed += 1
            lane.ended = bool(shown[5] or shown[6])
        else:
            lane.cut_in = kind == RESET and lane.elapsed > 0 and (self.is_vector or not lane.ended)
            lane.elapsed, lane.ended = 0, False

    def reset(self, seed: int | None = None) -> None:
        table = self.env.reset(seed)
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
            (shown,) = self.env.step(actions).table
            self.tick += 1
            self.write(0, STEP, actions[0], shown)

    def write_lanes(self, actions: Integers, stepped: Stepped) -> None:
        self.tick += 1
        if stepped.earlier_starts:
            for i in range(len(self.lanes)):
                self.write_start(i, stepped.earlier_starts)
        shown, pushed = stepped.table[self.watched].tolist(), actions[self.watched].tolist()
        # Resets come first, so that a model of the lanes can replay what they do to the others.
        for i in sorted(range(len(self.lanes)), key=lambda i: not self.lanes[i].ended):
            if self.lanes[i].ended:
                self.write(i, AUTORESET, 0, shown[i])
            else:
                self.write(i, STEP, pushed[i], shown[i])
            if stepped.starts:
                self.write_start(i, stepped.starts)
        if self.screen:
            self.screen.restart(self.tick, stepped.earlier_starts)
            self.screen.step(self.tick, actions, stepped.table)
            self.screen.restart(self.tick, stepped.starts)

    def write_start(self, i: int, starts: Starts) -> None:
        if start := starts.get(self.lanes[i].index):
            self.write(i, AUTORESET, 0, [*start, 0, 0, 0])


def lane_reach(journal: Journal, model: Model) -> LaneReach:
    if journal.summary.num_envs > WATCHED_LANES:
        return screen_block(journal, model)
    return reach_of(journal.trace.read(), model.part(Physics), journal.summary.num_envs)
