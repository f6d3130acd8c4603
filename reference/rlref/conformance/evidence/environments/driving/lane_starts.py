"""Each lane's own starts (RAND-1). In a sample of all the lanes, one bad lane would be lost."""

from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.recorder import Recorder
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.cartpole.starts import has_known_starts, places_in_range
from rlref.conformance.subjects.shared.statistics import GRAIN, LEVEL, dkw_gap, uniformity

STARTS_A_LANE = 500


def try_each_lanes_starts(recorder: Recorder) -> None:
    starts: Any = np.empty((recorder.num_envs, STARTS_A_LANE, 4), np.float32)
    for n in range(STARTS_A_LANE):
        recorder.reset()
        starts[:, n] = recorder.all_seen()
    places = places_in_range(recorder.model, starts)
    if places.size and has_known_starts(recorder.model):
        recorder.journal.count("RAND-1", least_uniform_lane(places))
        recorder.journal.count("RAND-1", twin_lanes(starts))


def least_uniform_lane(places: Any) -> Example | None:
    """One test in the budget, whose level is split between the lanes."""
    measures = [uniformity("starts", own) for own in places]
    lane = int(np.argmax([measure.actual for measure in measures]))
    worst, level = measures[lane], LEVEL / len(places)
    if worst.p_value >= level:
        return None
    inputs = {"sample": f"{STARTS_A_LANE} starts of one lane", "lane": str(lane)}
    tolerance = dkw_gap(worst.n, level) + GRAIN
    return Example(inputs, worst.name, "0", f"{worst.actual:.4g}", f"{tolerance:.4g}")


def twin_lanes(starts: Any) -> Example | None:
    first_with: dict[bytes, int] = {}
    for lane, own in enumerate(starts):
        twin = first_with.setdefault(own[:20].tobytes(), lane)
        if twin != lane:
            inputs = {"call": "reset(), 20 times", "lane": str(lane)}
            return Example(inputs, "the starts", "its own", f"those of lane {twin}", "0")
    return None
