"""The driver: it steers each lane through the scenarios of each phase."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rlref.conformance.evidence.environments.driving import lockstep, scenarios
from rlref.conformance.evidence.environments.driving.lane_starts import try_each_lanes_starts
from rlref.conformance.evidence.environments.driving.recorder import Recorder
from rlref.conformance.evidence.environments.driving.scenarios import OVERTIME, Scenario
from rlref.conformance.evidence.environments.driving.seeding import try_seeds
from rlref.conformance.evidence.environments.driving.steering import Steering, learn_steering
from rlref.conformance.evidence.environments.driving.survey import Survey
from rlref.conformance.evidence.environments.reach import (
    EDGES,
    SIDES,
    Edge,
    falls_seen,
    nearest_landings,
    planned_falls,
)
from rlref.conformance.subjects.cartpole.error_bounds import FLOAT32_BAND
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.targets.environments.environment import OF_SEEDS
from rlref.core.cartpole import TIME_LIMIT

# How near a landing should come to each limit, as a share of it, and how often to try.
NEAR_ENOUGH, ATTEMPTS = 1e-6, 12
FEW_ATTEMPTS = 3  # under other physics or limits, some places are out of reach
# In episodes shorter than this, the cart cannot be brought up to speed or to its limits.
SHORTEST_USEFUL_LIMIT = 200
LANDINGS_IN_A_BRACKET = 6
# How many starts are sampled after an episode that ended, was cut short, or took no step.
STARTS = {"ended": 2400, "interrupted": 1200, "idle": 16000}
FEWEST_STARTS = 100


class Driver:
    def __init__(self, recorder: Recorder, seeds: np.random.SeedSequence, effort: int) -> None:
        self.recorder, self.lanes, self.effort = recorder, recorder.lanes, effort
        self.survey = Survey(recorder)
        self.rng = np.random.default_rng(seeds)
        self.first_seed, self.second_seed, self.third_seed = (seeds.generate_state(3) >> 1).tolist()

    @property
    def physics(self) -> Physics:
        return self.survey.physics

    @property
    def last_step(self) -> int:
        return int(self.physics.time_limit)

    @property
    def longest(self) -> int:
        """Of any scenario."""
        return self.last_step + OVERTIME

    def run(self, queues: Sequence[deque[Scenario]], idle: Scenario, patience: int) -> None:
        """Give each new episode its lane's next scenario, until all of them have been run."""
        recorder, rng, endless = self.recorder, self.rng, self.longest + 40
        running: list[Iterator[int]] = [itertools.repeat(0)] * len(self.lanes)
        busy, deadline = set[int](), recorder.tick + patience
        while (busy or any(queues)) and recorder.tick < deadline:
            actions, is_endless = [], False
            for i, lane in enumerate(self.lanes):
                if lane.ended or lane.elapsed == 0:
                    busy.discard(i)
                    running[i] = itertools.repeat(0)
                if lane.elapsed == 0:
                    if queues[i]:
                        busy.add(i)
                    scenario = queues[i].popleft() if queues[i] else idle
                    running[i] = itertools.chain(scenario(lane, rng), itertools.repeat(i % 2))
                actions.append(next(running[i]))
                is_endless |= lane.elapsed > endless
            if is_endless:
                recorder.reset()
            else:
                recorder.step(actions)

    def share_out(
        self, wanted: Iterable[Scenario], idle: Scenario, steps_each: int | None = None
    ) -> None:
        queue: deque[Scenario] = deque(wanted)
        rounds = len(queue) // len(self.lanes) + 2
        patience = rounds * (steps_each or 2 * self.longest) + self.longest
        self.run([queue] * len(self.lanes), idle, patience)

    def hold_all(self, steps: int) -> None:
        lockstep.hold_all(self.recorder, steps)

    def try_the_physics(self) -> None:
        survey, trace = self.survey, self.recorder.trace
        self.share_out([scenarios.topple] * 8 * self.effort, scenarios.topple)
        survey.measure_the_push(trace().steps())
        survey.measure_the_limits(trace().steps())

        length = min(self.last_step, TIME_LIMIT)
        fast = [scenarios.swing(side) for side in SIDES]
        fast += [scenarios.sprint(side, length) for side in SIDES]
        wanted = fast * 3 + [scenarios.wander(length)] * 12
        self.share_out(wanted * self.effort, scenarios.balance(self.physics))
        survey.measure_the_time_limit(trace().steps())
        if self.last_step < length:
            sprints = [scenarios.sprint(side, self.last_step) for side in SIDES]
            self.share_out(sprints * 3, scenarios.topple)

    def try_the_limits(self) -> None:
        self.share_out([scenarios.run_off(self.physics, side) for side in SIDES], scenarios.topple)
        for attempt in range(ATTEMPTS if self.last_step >= SHORTEST_USEFUL_LIMIT else 3):
            trace = self.recorder.trace()
            self.survey.measure_the_limits(trace.steps())
            physics, steering = self.physics, learn_steering(trace, self.physics)
            wanted = list(self.landings_in_brackets(steering))
            if attempt == 0:
                wanted += [
                    scenarios.land(steering, edge, gap, 400)
                    for gap in (1e-3, 1e-4, 1e-5)
                    for edge in EDGES
                ]
            elif not steering.predicts_well:
                break
            if attempt < FEW_ATTEMPTS or self.survey.is_as_usual:
                seen = falls_seen(trace, physics)
                wanted += [
                    scenarios.fall(steering, fall)
                    for fall in planned_falls(physics)
                    if fall not in seen
                ]
            wanted += [
                scenarios.land(steering, edge, 2 * FLOAT32_BAND, 6000)
                for edge, gap in nearest_landings(trace, physics).items()
                if gap > NEAR_ENOUGH
                if attempt < FEW_ATTEMPTS
                or self.survey.is_as_usual
                or edge.component in self.survey.brackets
            ]
            if not wanted:
                break
            self.share_out(wanted, scenarios.topple)

    def landings_in_brackets(self, steering: Steering) -> Iterator[Scenario]:
        """Across the gap in which the port's own limit is known to lie."""
        for component, (low, high) in self.survey.brackets.items():
            shares = (
                np.linspace(low, high, LANDINGS_IN_A_BRACKET + 2)[1:-1]
                / self.physics.limits[component]
            )
            for share, side in zip(shares.tolist(), itertools.cycle(SIDES)):
                edge = Edge(component, side, 1 if share > 1 else -1)
                yield scenarios.land(steering, edge, max(abs(share - 1), 2 * FLOAT32_BAND), 1000)

    def try_each_lane(self) -> None:
        """Every lane crosses all four limits, and times out after a fall and after a time-out."""
        physics = self.physics
        ends = [scenarios.swing(side) for side in SIDES]
        ends += [scenarios.run_off(physics, side) for side in SIDES]
        ends += [scenarios.balance(physics)] * 2
        # The falls in front put the lanes out of step, so that each sees the others reset.
        queues = [deque([scenarios.topple] * (1 + i % 5) + ends) for i in range(len(self.lanes))]
        self.run(queues, scenarios.topple, 6 * self.longest)
        if self.recorder.num_envs > 1:
            steering = learn_steering(self.recorder.trace(), physics)
            lockstep.land_each_lane(self.recorder, steering)
            lockstep.fall_on_the_last_step(self.recorder, steering)

    def try_resets(self) -> None:
        recorder, time_limit = self.recorder, self.last_step
        recorder.reset()
        for steps, seed in (
            (min(137, time_limit // 2), None),
            (time_limit - 1, self.second_seed),
            (time_limit, None),
        ):
            self.hold_all(steps)
            recorder.reset(seed)
        self.hold_all(time_limit + 2)
        recorder.reset()
        for _ in range(40):
            recorder.step([1] * len(self.lanes))
            if any(lane.ended or lane.elapsed == 0 for lane in self.lanes):
                break
        recorder.reset()  # straight after a fall, with an automatic reset still to come
        self.hold_all(time_limit + 2)
        for _ in range(FEWEST_STARTS):
            recorder.reset()

    def sample_starts(self) -> None:
        wanted = {kind: n * self.effort for kind, n in STARTS.items()}
        # The first topple in each lane may follow a reset, not the end of an episode.
        topples = [scenarios.topple] * (wanted["ended"] + 2 * len(self.lanes))
        self.share_out(topples, scenarios.topple, steps_each=30)
        for k in range(wanted["interrupted"] // len(self.lanes) + 1):
            self.recorder.reset()
            self.hold_all(1 + k % 3)
        for _ in range(wanted["idle"] // len(self.lanes) + 2):
            self.recorder.reset()
        if self.recorder.num_envs > 1:
            try_each_lanes_starts(self.recorder)

    def try_seeds(self) -> None:
        if self.recorder.env.cannot_show.isdisjoint(OF_SEEDS):
            try_seeds(self.recorder, self.third_seed)
