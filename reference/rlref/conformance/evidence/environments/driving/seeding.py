"""What a seed decides: the first start (ENV-4) and the later ones (ENV-7), each its own (ENV-8)."""

import itertools
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.recorder import Recorder
from rlref.conformance.evidence.environments.trace import float32_text
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.cartpole.interface_stages import (
    AFTER_A_RESET,
    AFTER_AN_EPISODE,
    OTHER_SEEDS,
    SEED_ZERO,
)

# After the seed come plain resets, and then enough pushes for several falls.
RESETS, PUSHES = 3, 45


def try_seeds(recorder: Recorder, drawn_seed: int) -> None:
    recorder.stop_keeping_rows()  # these starts repeat on purpose, which would spoil a sample
    journal, first_starts = recorder.journal, dict[int, Any]()
    for seed in dict.fromkeys([drawn_seed, 0, 1]):
        first, second = seeded_start(recorder, seed), seeded_start(recorder, seed)
        call = f"reset(seed={seed}), twice"
        failure = difference(recorder, call, "the second start", first, second)
        journal.count("ENV-4", failure, OTHER_SEEDS if seed else SEED_ZERO)
        if failure is None:
            compare_later_starts(recorder, seed)
        first_starts[seed] = first
    for (seed, start), (other_seed, other) in itertools.combinations(first_starts.items(), 2):
        calls = {"call": f"reset(seed={seed}), then reset(seed={other_seed})"}
        same = Example(calls, "the second start", "another start", start_text(other[0]), "0")
        journal.count("ENV-8", same if np.array_equal(start, other) else None)


def seeded_start(recorder: Recorder, seed: int) -> Any:
    recorder.reset(seed)
    return recorder.all_seen()


def later_calls(recorder: Recorder, seed: int) -> list[tuple[Any, Any]]:
    """What each call after a seed showed, and in which lanes that was a start."""
    pushes = [1] * len(recorder.lanes)
    # Begin from an episode in progress, so that nothing is left over from the end of one.
    recorder.reset()
    recorder.step(pushes)
    recorder.reset(seed)
    shown = []
    for n in range(RESETS + PUSHES):
        if n < RESETS:
            recorder.reset()
        else:
            recorder.step(pushes)
        shown.append((recorder.all_seen(), recorder.all_elapsed() == 0))
    return shown


def compare_later_starts(recorder: Recorder, seed: int) -> None:
    one_run, other_run = later_calls(recorder, seed), later_calls(recorder, seed)
    for n, (one, other) in enumerate(zip(one_run, other_run, strict=True)):
        (first, started), (second, started_again) = one, other
        if not np.array_equal(started, started_again):
            return  # the steps differ, which is no matter of starts
        if started.any():
            then = "reset()" if n < RESETS else "steps to the end of an episode"
            call = f"reset(seed={seed}), then {then}; all of it twice"
            starts = (np.where(started[:, None], seen, 0) for seen in (first, second))
            failure = difference(recorder, call, "the later start", *starts)
            recorder.journal.count(
                "ENV-7", failure, AFTER_A_RESET if n < RESETS else AFTER_AN_EPISODE
            )
            if n >= RESETS:
                recorder.journal.summary.seeded_restarts += 1


def difference(recorder: Recorder, call: str, what: str, first: Any, second: Any) -> Example | None:
    differs = ((first != second) & ~(np.isnan(first) & np.isnan(second))).any(axis=1)
    if not differs.any():
        return None
    lane, inputs = differs.argmax(), {"call": call}
    if recorder.is_vector:
        inputs["lane"] = str(lane)
    return Example(inputs, what, start_text(first[lane]), start_text(second[lane]), "0")


def start_text(start: Any) -> str:
    return " ".join(map(float32_text, start))
