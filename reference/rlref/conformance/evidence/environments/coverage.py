"""Notes on what a flight covered. Each states a measurement, and is left out if there is none."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.environments.flight import Flight
from rlref.conformance.evidence.environments.reach import (
    EDGES,
    FALLS,
    LIMIT,
    THETA,
    X,
    falls_seen,
    nearest_landings,
)
from rlref.conformance.evidence.environments.rows import STEP
from rlref.core.cartpole import TIME_LIMIT


def coverage_notes(flight: Flight) -> Iterator[str]:
    rows = flight.rows
    before = rows["before"][rows["kind"] == STEP]
    if not len(before):
        return
    speeds = np.abs(before[:, 1::2])
    x_speed, theta_speed = np.where(np.isfinite(speeds), speeds, 0).max(axis=0)
    steps = max(flight.lanes.steps, len(before))
    yield f"{steps:,} steps, at speeds to {x_speed:.3g} (cart) and {theta_speed:.3g} (pole)"
    if gaps := widest_gaps(nearest_landings(rows)):
        yield f"each limit met from both sides, within {gaps}"
    falls = len(falls_seen(rows))
    yield f"{falls} of {len(FALLS)} planned falls: on steps 499 and 500, and past two limits"
    if flight.summary.num_envs > 1:
        yield from lane_notes(flight)


def lane_notes(flight: Flight) -> Iterator[str]:
    lanes, n = flight.lanes, flight.summary.num_envs
    lasted, fell = int((lanes.longest >= TIME_LIMIT).sum()), int(lanes.fell_on_step_500.sum())
    yield f"of the {n:,} lanes, {lasted:,} reached step 500, and {fell:,} fell on it"
    if gaps := widest_gaps({edge: float(each.max()) for edge, each in lanes.gaps.items()}):
        yield f"every lane met each limit from both sides, within {gaps}"
    if (watched := len(flight.summary.watched)) < n:
        yield f"every lane's steps were judged; the speeds, falls and samples are from {watched}"


def widest_gaps(gaps: dict[tuple[int, ...], float]) -> str:
    if not np.isfinite(list(gaps.values())).all():
        return ""
    x_gap, theta_gap = (
        LIMIT[index] * max(gaps[edge] for edge in EDGES if edge[0] == index) for index in (X, THETA)
    )
    return f"{rounded_up(x_gap):.1g} (cart) and {rounded_up(theta_gap):.1g} (pole)"


def rounded_up(gap: float) -> float:
    """To one digit, so that `within` stays true."""
    unit = 10 ** np.floor(np.log10(gap))
    return float(np.ceil(gap / unit) * unit)
