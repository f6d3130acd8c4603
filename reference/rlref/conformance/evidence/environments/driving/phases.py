"""The phases that an environment is put through, and going on after it breaks."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.driver import Driver
from rlref.conformance.evidence.environments.driving.kept_observations import Keeper
from rlref.conformance.evidence.environments.driving.recorder import Recorder, lane_reach
from rlref.conformance.evidence.environments.journal import Journal, Summary
from rlref.conformance.evidence.environments.reach import LaneReach
from rlref.conformance.evidence.environments.trace import Trace
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.opening import open_env
from rlref.conformance.targets.environments.traits import close
from rlref.conformance.targets.errors import Breakage, PortBroke


@dataclass(frozen=True)
class Phase:
    name: str
    run: Callable[[Driver], None]
    clauses: tuple[str, ...]  # these do not pass unless the phase is run to its end


SAMPLING = Phase("the sampling of starts", Driver.sample_starts, ("RAND-1",))
PHASES = (
    Phase("the fast episodes", Driver.try_the_physics, ("CART-1", "CART-2", "ENV-5", "ENV-6")),
    Phase("the landings at the limits", Driver.try_the_limits, ("CART-3", "CART-4", "CART-5")),
    Phase("each lane's episodes", Driver.try_each_lane, ("CART-3", "CART-5", "ENV-2", "ENV-3")),
    Phase("the resets", Driver.try_resets, ("CART-6", "ENV-1")),
    SAMPLING,
    Phase("the seeded episodes", Driver.try_seeds, ("ENV-4", "ENV-7", "ENV-8")),
)


@dataclass(frozen=True)
class Plan:
    model: Model
    seed: int
    effort: int
    num_envs: int | None
    samples_starts: bool

    @property
    def phases(self) -> list[Phase]:
        return [phase for phase in PHASES if phase is not SAMPLING or self.samples_starts]


@dataclass(frozen=True)
class Drive:
    """All that came of a plan."""

    plan: Plan
    trace: Trace
    summary: Summary
    lanes: LaneReach
    breakages: list[Breakage]


class Attempt:
    """One environment, from its opening on, as it takes up the phases that remain."""

    def __init__(self, target: Any, plan: Plan, journal: Journal) -> None:
        self.plan, self.journal, self.keeper = plan, journal, Keeper(journal)
        monitor = Monitor(journal.begin_call, journal.end_call, self.keeper.keep)
        self.env = open_env(target, plan.num_envs, monitor)

    def run_remaining_phases(self) -> None:
        plan, journal, summary = self.plan, self.journal, self.journal.summary
        summary.description, summary.earlier_calls = self.env.description(), journal.calls
        summary.convention, summary.cannot_show = self.env.convention(), self.env.cannot_show
        # A fresh environment gets fresh seeds, or its starts would repeat the earlier ones.
        restart = (summary.phases_begun,) if summary.phases_begun else ()
        seeds = np.random.SeedSequence(plan.seed, spawn_key=restart)
        recorder = Recorder(self.env, journal, plan.model)
        driver = Driver(recorder, seeds, plan.effort)
        try:
            for n, phase in enumerate(plan.phases[summary.phases_begun :]):
                summary.phases_begun += 1
                journal.save()
                if n == 0:
                    recorder.reset(driver.first_seed)
                self.run(phase, driver)
        finally:
            journal.save()

    def run(self, phase: Phase, driver: Driver) -> None:
        try:
            with np.errstate(all="ignore"):
                phase.run(driver)
        finally:
            self.keeper.compare_all()
        self.journal.summary.phases_finished.add(phase.name)

    def close(self) -> None:
        close(self.env.env)


def drive(make_an_attempt: Callable[[Path], None], plan: Plan, can_restart: bool) -> Drive:
    """Run every phase. After a breakage, a fresh environment takes up the next one."""
    breakages: dict[str, Breakage] = {}
    with TemporaryDirectory() as name:
        folder, go_on = Path(name), True
        while go_on:
            with Journal(folder) as journal:
                rows_before = len(journal.trace)
            try:
                make_an_attempt(folder)
                break
            except PortBroke as error:
                breakages.setdefault(error.what, error.breakage)
            with Journal(folder) as journal:
                took_a_step = bool(journal.trace.read()[rows_before:].is_step.any())
                has_more = journal.summary.phases_begun < len(plan.phases)
            go_on = can_restart and took_a_step and has_more
        with Journal(folder) as journal, np.errstate(all="ignore"):
            lanes = lane_reach(journal, plan.model)
            return Drive(plan, journal.trace.read(), journal.summary, lanes, [*breakages.values()])


def run_in_this_process(target: Any, plan: Plan, folder: Path) -> None:
    with Journal(folder) as journal, closing(Attempt(target, plan, journal)) as attempt:
        try:
            attempt.run_remaining_phases()
        except PortBroke as error:
            error.request = journal.latest_call()
            raise
