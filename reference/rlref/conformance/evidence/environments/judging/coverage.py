"""Notes on what a drive covered. Each states a measurement, and is left out if there is none."""

import math
from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.reach import (
    Edge,
    falls_seen,
    nearest_landings,
    planned_falls,
)
from rlref.conformance.evidence.environments.trace import VELOCITIES
from rlref.conformance.subjects.cartpole.model import Physics


def coverage_notes(drive: Drive) -> Iterator[str]:
    trace, physics = drive.trace, drive.plan.model.part(Physics)
    before = trace.before[trace.is_step]
    if not len(before):
        return
    speeds = np.abs(before[:, VELOCITIES])
    x_speed, theta_speed = np.where(np.isfinite(speeds), speeds, 0).max(axis=0)
    steps = max(int(drive.lanes.steps.sum()), len(before))
    yield f"{steps:,} steps, at speeds to {x_speed:.3g} (cart) and {theta_speed:.3g} (pole)"
    if gaps := widest_gaps(nearest_landings(trace, physics), physics):
        yield f"each limit met from both sides, within {gaps}"
    falls = f"{len(falls_seen(trace, physics))} of {len(planned_falls(physics))} planned falls"
    last = physics.time_limit
    on_time = f"on steps {last - 1:g} and {last:g}, and " if last < math.inf else ""
    yield f"{falls}: {on_time}past two limits"
    if drive.summary.num_envs > 1:
        yield from lane_notes(drive, physics)


def lane_notes(drive: Drive, physics: Physics) -> Iterator[str]:
    lanes, n, last = drive.lanes, drive.summary.num_envs, physics.time_limit
    lasted, fell = int((lanes.longest >= last).sum()), int(lanes.last_falls.sum())
    if last < math.inf:
        yield f"of the {n:,} lanes, {lasted:,} reached step {last:g}, and {fell:,} fell on it"
    if gaps := widest_gaps({edge: float(each.max()) for edge, each in lanes.gaps.items()}, physics):
        yield f"every lane met each limit from both sides, within {gaps}"
    if (watched := len(drive.summary.watched)) < n:
        yield f"every lane's steps were judged; the speeds, falls and samples are from {watched}"


def widest_gaps(gaps: dict[Edge, float], physics: Physics) -> str:
    if not np.isfinite(list(gaps.values())).all():
        return ""
    x_gap, theta_gap = (
        limit * max(gap for edge, gap in gaps.items() if edge.component == component)
        for component, limit in physics.limits.items()
    )
    return f"{rounded_up(x_gap):.1g} (cart) and {rounded_up(theta_gap):.1g} (pole)"


def rounded_up(gap: float) -> float:
    """To one digit, so that `within` stays true."""
    unit = 10 ** np.floor(np.log10(gap))
    return float(np.ceil(gap / unit) * unit)
