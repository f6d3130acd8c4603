"""The flight: every mission that an environment is put through, in order."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlref.conformance.errors import PortBroke
from rlref.conformance.gym import missions
from rlref.conformance.gym.missions import LIMIT, OVERTIME, THETA, Mission, X
from rlref.conformance.gym.recorder import STEP, Recorder
from rlref.conformance.operations.cartpole import FLOAT32_BAND
from rlref.conformance.ports.loading import blaming_the_port
from rlref.core.cartpole import TIME_LIMIT, advance

SIDES = (1, -1)
# Falls past two limits at once, and past each limit on the last step and on the one before.
FALLS = (
    *itertools.product(SIDES, SIDES, [None]),
    *itertools.product([0], SIDES, [TIME_LIMIT, TIME_LIMIT - 1]),
    *itertools.product(SIDES, [0], [TIME_LIMIT, TIME_LIMIT - 1]),
)
# How near a landing should come to each limit, as a share of it, and how often to try.
NEAR_ENOUGH, ATTEMPTS = 1e-6, 12
# How many starts are sampled after an episode that ended, was cut short, or took no step.
STARTS = {"ended": 2400, "interrupted": 1200, "idle": 16000}


@dataclass(frozen=True)
class FlightPlan:
    seed: int
    effort: int
    num_envs: int | None
    samples_starts: bool


@dataclass(frozen=True)
class Flight:
    rows: Any
    is_vector: bool
    num_envs: int
    watched: list[int]  # the index of the lane that each row's `lane` stands for
    seeded_starts: tuple[Sequence[float], Sequence[float]]


def nearest_landing(rows: Any, index: int, side: int, way: int) -> float:
    """How near, as a share of it, a step came to a limit from outside (way 1) or inside (−1)."""
    after = rows["after"][rows["kind"] == STEP]
    other = X + THETA - index
    gaps = way * (side * after[:, index] / LIMIT[index] - 1)
    telling = (gaps > FLOAT32_BAND) & (np.abs(after[:, other]) < LIMIT[other])
    return float(gaps[telling].min(initial=np.inf))


def fell(rows: Any, x_side: int, theta_side: int, step: int | None) -> bool:
    """Whether some episode failed on that step, past just those limits."""
    on_time = step is None or rows["elapsed"] == step - 1
    after = rows["after"][(rows["kind"] == STEP) & on_time]
    sides = np.sign(after[:, [X, THETA]]) * (np.abs(after[:, [X, THETA]]) > list(LIMIT.values()))
    return bool((sides == (x_side, theta_side)).all(axis=1).any())


def is_steerable(rows: Any) -> bool:
    """Plans are made with the reference, so they are not worth repeating on other physics."""
    steps = rows[rows["kind"] == STEP]
    theta = steps["before"][:, THETA]
    planned = advance(steps["before"].T, steps["action"], np.sin(theta), np.cos(theta))
    return bool(np.median(np.abs(np.transpose(planned) - steps["after"]).max(axis=1)) < 1e-6)


class Pilot:
    def __init__(self, recorder: Recorder, seed: int) -> None:
        self.recorder, self.lanes = recorder, recorder.lanes
        self.rng = np.random.default_rng(seed)

    def fly(self, queues: Sequence[deque[Mission]], idle: Mission, patience: int) -> None:
        """Give each new episode its lane's next mission, until all of them have been flown."""
        recorder, rng = self.recorder, self.rng
        flying: list[Iterator[int]] = [itertools.repeat(0)] * len(self.lanes)
        busy, deadline = set[int](), recorder.tick + patience
        while (busy or any(queues)) and recorder.tick < deadline:
            actions = []
            for i, lane in enumerate(self.lanes):
                if lane.ended or lane.elapsed == 0:
                    busy.discard(i)
                    flying[i] = itertools.repeat(0)
                if lane.elapsed == 0:
                    busy.update([i] if queues[i] else [])
                    mission = queues[i].popleft() if queues[i] else idle
                    flying[i] = itertools.chain(mission(lane, rng), itertools.repeat(i % 2))
                actions.append(next(flying[i]))
            if any(lane.elapsed > OVERTIME + 40 for lane in self.lanes):
                recorder.reset()  # this episode will never end by itself
            else:
                recorder.step(actions)

    def share_out(
        self, wanted: Iterable[Mission], idle: Mission, longest: int = 2 * OVERTIME
    ) -> None:
        queue: deque[Mission] = deque(wanted)
        rounds = len(queue) // len(self.lanes) + 2
        self.fly([queue] * len(self.lanes), idle, rounds * longest + OVERTIME)

    def hold_all(self, steps: int) -> None:
        for _ in range(steps):
            self.recorder.step([missions.hold_at(lane, 0.0) for lane in self.lanes])

    def try_the_physics(self, effort: int) -> None:
        fast = [make(side) for make in (missions.swing, missions.sprint) for side in SIDES]
        wanted = [missions.topple] * 8 + fast * 3 + [missions.wander] * 12
        self.share_out(wanted * effort, missions.balance)

    def try_the_limits(self) -> None:
        edges = list(itertools.product((THETA, X), SIDES, SIDES))
        wanted = [
            missions.land(index, side, way * gap * LIMIT[index], 400)
            for gap, (index, side, way) in itertools.product((1e-3, 1e-4, 1e-5), edges)
        ]
        for _ in range(ATTEMPTS):
            rows = self.recorder.rows()
            wanted += [missions.fall(*fall) for fall in FALLS if not fell(rows, *fall)]
            wanted += [
                missions.land(index, side, way * 2 * FLOAT32_BAND * LIMIT[index], 6000)
                for index, side, way in edges
                if nearest_landing(rows, index, side, way) > NEAR_ENOUGH
            ]
            self.share_out(wanted, missions.topple)
            if not wanted or not is_steerable(self.recorder.rows()):
                break
            wanted = []

    def try_each_lane(self) -> None:
        """Every lane crosses all four limits, and times out after a fall and after a time-out."""
        ends = [make(side) for make in (missions.swing, missions.run_off) for side in SIDES]
        ends += [missions.balance] * 2
        # The falls in front put the lanes out of step, so that each sees the others reset.
        queues = [deque([missions.topple] * (1 + i % 5) + ends) for i in range(len(self.lanes))]
        self.fly(queues, missions.topple, 6 * OVERTIME)

    def try_resets(self, seed: int) -> None:
        recorder = self.recorder
        recorder.reset()
        for steps, new_seed in ((137, None), (TIME_LIMIT - 1, seed), (TIME_LIMIT, None)):
            self.hold_all(steps)
            recorder.reset(new_seed)
        self.hold_all(TIME_LIMIT + 2)
        recorder.reset()
        for _ in range(40):
            recorder.step([1] * len(self.lanes))
            if any(lane.ended or lane.elapsed == 0 for lane in self.lanes):
                break
        recorder.reset()  # straight after a fall, with an automatic reset still to come
        self.hold_all(TIME_LIMIT + 2)

    def sample_starts(self, effort: int) -> None:
        wanted = {kind: n * effort for kind, n in STARTS.items()}
        self.share_out([missions.topple] * wanted["ended"], missions.topple, longest=30)
        for k in range(wanted["interrupted"] // len(self.lanes) + 1):
            self.recorder.reset()
            self.hold_all(1 + k % 3)
        for _ in range(wanted["idle"] // len(self.lanes) + 2):
            self.recorder.reset()


def fly(
    env: Any, plan: FlightPlan, heartbeat: Callable[[int], None] = lambda calls: None
) -> Flight:
    first, second, third = (np.random.SeedSequence(plan.seed).generate_state(3) >> 1).tolist()
    with blaming_the_port("the environment would not load"):
        recorder = Recorder(env, heartbeat)
    pilot = Pilot(recorder, plan.seed)
    try:
        with blaming_the_port("the environment crashed"), np.errstate(all="ignore"):
            recorder.reset(first)
            pilot.try_the_physics(plan.effort)
            pilot.try_the_limits()
            pilot.try_each_lane()
            pilot.try_resets(second)
            if plan.samples_starts:
                pilot.sample_starts(plan.effort)
            rows, starts = recorder.rows(), []
            for _ in range(2):
                recorder.reset(third)
                starts.append([value for lane in recorder.lanes for value in lane.seen])
    except PortBroke as error:
        error.request = f"{recorder.doing}, which was call {recorder.tick}"
        raise
    finally:
        with suppress(Exception):
            env.close()
    watched = [lane.index for lane in recorder.lanes]
    return Flight(rows, recorder.is_vector, recorder.num_envs, watched, (starts[0], starts[1]))
