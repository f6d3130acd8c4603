"""The flight: the phases that an environment is put through, and going on after it breaks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.journal import Journal, Summary
from rlref.conformance.evidence.environments.pilot import Pilot
from rlref.conformance.evidence.environments.reach import LaneReach, reach_of
from rlref.conformance.evidence.environments.recorder import WATCHED_LANES, Recorder
from rlref.conformance.evidence.environments.rows import STEP
from rlref.conformance.evidence.environments.screening import screen_block
from rlref.conformance.targets.environments import traits
from rlref.conformance.targets.errors import Breakage, PortBroke


@dataclass(frozen=True)
class Phase:
    name: str
    fly: Callable[[Pilot], None]
    clauses: tuple[str, ...]  # these do not pass unless the phase is flown to its end


SAMPLING = Phase("the sampling of starts", Pilot.sample_starts, ("RAND-1",))
PHASES = (
    Phase("the fast episodes", Pilot.try_the_physics, ("CART-1", "CART-2", "ENV-5", "ENV-6")),
    Phase("the landings at the limits", Pilot.try_the_limits, ("CART-3", "CART-4", "CART-5")),
    Phase("each lane's episodes", Pilot.try_each_lane, ("CART-3", "CART-5", "ENV-2", "ENV-3")),
    Phase("the resets", Pilot.try_resets, ("CART-6", "ENV-1")),
    SAMPLING,
    Phase("the seeded episodes", Pilot.try_seeds, ("ENV-4", "ENV-7", "ENV-8")),
)


@dataclass(frozen=True)
class FlightPlan:
    seed: int
    effort: int
    num_envs: int | None
    samples_starts: bool

    @property
    def phases(self) -> list[Phase]:
        return [phase for phase in PHASES if phase is not SAMPLING or self.samples_starts]


@dataclass(frozen=True)
class Flight:
    plan: FlightPlan
    rows: Any
    summary: Summary
    lanes: LaneReach
    breakages: list[Breakage]


def fly_remaining_phases(env: Any, plan: FlightPlan, journal: Journal) -> None:
    summary = journal.summary
    summary.subject, summary.first_tick = traits.subject(env), journal.tick
    journal.save()
    # A fresh environment gets fresh seeds, or its starts would repeat those before the breakage.
    restart = (summary.phases_begun,) if summary.phases_begun else ()
    seeds = np.random.SeedSequence(plan.seed, spawn_key=restart)
    with np.errstate(all="ignore"):
        recorder = Recorder(env, journal)
        pilot = Pilot(recorder, seeds, plan.effort)
        for n, phase in enumerate(plan.phases[summary.phases_begun :]):
            summary.phases_begun += 1
            journal.save()
            if n == 0:
                recorder.reset(pilot.first_seed)
            try:
                phase.fly(pilot)
            finally:
                recorder.adapter.keeper.compare_all()
            summary.phases_finished.add(phase.name)
    journal.save()


def close(env: Any) -> None:
    with suppress(Exception, SystemExit):
        env.close()


def fly(fly_one_environment: Callable[[Path], None], plan: FlightPlan, can_restart: bool) -> Flight:
    """Fly every phase. After a breakage, a fresh environment takes up the next one."""
    breakages: dict[str, Breakage] = {}
    with TemporaryDirectory() as name:
        folder, go_on = Path(name), True
        while go_on:
            with Journal(folder) as journal:
                rows_before = len(journal.rows)
            try:
                fly_one_environment(folder)
                break
            except PortBroke as error:
                breakages.setdefault(error.what, Breakage(error.what, error.request, error.log))
            with Journal(folder) as journal:
                took_a_step = (journal.rows.read()["kind"][rows_before:] == STEP).any()
                has_more = journal.summary.phases_begun < len(plan.phases)
            go_on = can_restart and took_a_step and has_more
        with Journal(folder) as journal, np.errstate(all="ignore"):
            rows, summary = journal.rows.read(), journal.summary
            is_screened = summary.num_envs > WATCHED_LANES
            lanes = screen_block(journal) if is_screened else reach_of(rows, summary.num_envs)
    return Flight(plan, rows, summary, lanes, list(breakages.values()))


def fly_here(make_env: Callable[[], Any], plan: FlightPlan, folder: Path) -> None:
    env = make_env()
    with Journal(folder) as journal:
        try:
            fly_remaining_phases(env, plan, journal)
        except PortBroke as error:
            error.request = journal.latest_call()
            journal.save()
            raise
        finally:
            close(env)
