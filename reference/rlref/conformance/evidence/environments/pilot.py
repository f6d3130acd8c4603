"""The phases of a flight that steer the pole."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rlref.conformance.evidence.environments import lockstep, missions
from rlref.conformance.evidence.environments.lane_starts import try_each_lanes_starts
from rlref.conformance.evidence.environments.missions import OVERTIME, Mission
from rlref.conformance.evidence.environments.physics import learn_physics
from rlref.conformance.evidence.environments.reach import (
    DOUBLE_FALLS,
    EDGES,
    FALLS,
    LIMIT,
    SIDES,
    falls_seen,
    nearest_landings,
)
from rlref.conformance.evidence.environments.recorder import Recorder
from rlref.conformance.evidence.environments.rows import last_step
from rlref.conformance.evidence.environments.seeding import try_seeds
from rlref.conformance.subjects.cartpole.operations import FLOAT32_BAND
from rlref.core.cartpole import TIME_LIMIT

# How near a landing should come to each limit, as a share of it, and how often to try.
NEAR_ENOUGH, ATTEMPTS = 1e-6, 12
# How many starts are sampled after an episode that ended, was cut short, or took no step.
STARTS = {"ended": 2400, "interrupted": 1200, "idle": 16000}
FEWEST_STARTS = 100


class Pilot:
    def __init__(self, recorder: Recorder, seeds: np.random.SeedSequence, effort: int) -> None:
        self.recorder, self.lanes, self.effort = recorder, recorder.lanes, effort
        self.rng = np.random.default_rng(seeds)
        self.first_seed, self.second_seed, self.third_seed = (seeds.generate_state(3) >> 1).tolist()

    def fly(self, queues: Sequence[deque[Mission]], idle: Mission, patience: int) -> None:
        """Give each new episode its lane's next mission, until all of them have been flown."""
        recorder, journal, rng = self.recorder, self.recorder.journal, self.rng
        flying: list[Iterator[int]] = [itertools.repeat(0)] * len(self.lanes)
        busy, deadline = set[int](), journal.tick + patience
        while (busy or any(queues)) and journal.tick < deadline:
            actions, is_endless = [], False
            for i, lane in enumerate(self.lanes):
                if lane.ended or lane.elapsed == 0:
                    busy.discard(i)
                    flying[i] = itertools.repeat(0)
                if lane.elapsed == 0:
                    busy.update([i] if queues[i] else [])
                    mission = queues[i].popleft() if queues[i] else idle
                    flying[i] = itertools.chain(mission(lane, rng), itertools.repeat(i % 2))
                actions.append(next(flying[i]))
                is_endless |= lane.elapsed > OVERTIME + 40
            if is_endless:
                recorder.reset()
            else:
                recorder.step(actions)

    def share_out(
        self, wanted: Iterable[Mission], idle: Mission, longest: int = 2 * OVERTIME
    ) -> None:
        queue: deque[Mission] = deque(wanted)
        rounds = len(queue) // len(self.lanes) + 2
        self.fly([queue] * len(self.lanes), idle, rounds * longest + OVERTIME)

    def hold_all(self, steps: int) -> None:
        lockstep.hold_all(self.recorder, steps)

    def try_the_physics(self) -> None:
        fast = [make(side) for make in (missions.swing, missions.sprint) for side in SIDES]
        wanted = [missions.topple] * 8 + fast * 3 + [missions.wander] * 12
        self.share_out(wanted * self.effort, missions.balance)
        if (time_limit := last_step(self.recorder.rows())) < TIME_LIMIT:
            sprints = [missions.sprint(side, time_limit) for side in SIDES]
            self.share_out(sprints * 3, missions.topple)

    def try_the_limits(self) -> None:
        physics = learn_physics(self.recorder.rows())
        wanted = [
            missions.land(physics, index, side, way * gap * LIMIT[index], 400)
            for gap, (index, side, way) in itertools.product((1e-3, 1e-4, 1e-5), EDGES)
        ]
        for _ in range(ATTEMPTS):
            rows = self.recorder.rows()
            possible = FALLS if last_step(rows) == TIME_LIMIT else DOUBLE_FALLS
            seen = falls_seen(rows)
            wanted += [missions.fall(physics, *fall) for fall in possible if fall not in seen]
            wanted += [
                missions.land(physics, index, side, way * 2 * FLOAT32_BAND * LIMIT[index], 6000)
                for (index, side, way), gap in nearest_landings(rows).items()
                if gap > NEAR_ENOUGH
            ]
            if not wanted:
                break
            self.share_out(wanted, missions.topple)
            physics, wanted = learn_physics(self.recorder.rows()), []
            if not physics.predicts_well:
                break

    def try_each_lane(self) -> None:
        """Every lane crosses all four limits, and times out after a fall and after a time-out."""
        ends = [make(side) for make in (missions.swing, missions.run_off) for side in SIDES]
        ends += [missions.balance] * 2
        # The falls in front put the lanes out of step, so that each sees the others reset.
        queues = [deque([missions.topple] * (1 + i % 5) + ends) for i in range(len(self.lanes))]
        self.fly(queues, missions.topple, 6 * OVERTIME)
        if self.recorder.num_envs > 1:
            rows = self.recorder.rows()
            physics = learn_physics(rows)
            lockstep.land_each_lane(self.recorder, physics)
            if last_step(rows) == TIME_LIMIT:
                lockstep.fall_on_step_500(self.recorder, physics)

    def try_resets(self) -> None:
        recorder = self.recorder
        recorder.reset()
        for steps, seed in ((137, None), (TIME_LIMIT - 1, self.second_seed), (TIME_LIMIT, None)):
            self.hold_all(steps)
            recorder.reset(seed)
        self.hold_all(TIME_LIMIT + 2)
        recorder.reset()
        for _ in range(40):
            recorder.step([1] * len(self.lanes))
            if any(lane.ended or lane.elapsed == 0 for lane in self.lanes):
                break
        recorder.reset()  # straight after a fall, with an automatic reset still to come
        self.hold_all(TIME_LIMIT + 2)
        for _ in range(FEWEST_STARTS):
            recorder.reset()

    def sample_starts(self) -> None:
        wanted = {kind: n * self.effort for kind, n in STARTS.items()}
        # The first topple in each lane may follow a reset, not the end of an episode.
        topples = [missions.topple] * (wanted["ended"] + 2 * len(self.lanes))
        self.share_out(topples, missions.topple, longest=30)
        for k in range(wanted["interrupted"] // len(self.lanes) + 1):
            self.recorder.reset()
            self.hold_all(1 + k % 3)
        for _ in range(wanted["idle"] // len(self.lanes) + 2):
            self.recorder.reset()
        if self.recorder.num_envs > 1:
            try_each_lanes_starts(self.recorder)

    def try_seeds(self) -> None:
        try_seeds(self.recorder, self.third_seed)
