"""Claims about the steps of a run in Gymnasium's CartPole, whose episodes followed a script.

The script decides each episode's length, and shows the policy states from all over the track.
So the scores are known, and each action is judged from the observation before it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.error_bounds import clear_action
from rlref.conformance.subjects.shared.claims import Breach, near
from rlref.conformance.subjects.shared.error_bounds import TooClose
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.core.cartpole import TIME_LIMIT
from rlref.core.notation import Array

OBSERVATION, ACTION = slice(4), 4
ACTION_NAMES = ("left", "right")
# Lengths around the time limit, and others that are often taken for it.
TELLING_LENGTHS = (499, 500, 600, 1, 12, 201)


def episodes_of(answer: Record) -> list[Array]:
    """Each episode's steps, as rows of an observation and the action that was taken on it."""
    ends = np.cumsum(answer.episode_sizes, dtype=int)
    return [part.reshape(-1, 5) for part in np.split(np.array(answer.steps), ends)[:-1]]


def scripted_lengths(given: Record, n_episodes: int) -> Any:
    return np.resize(np.minimum(given.draws.falls, TIME_LIMIT), n_episodes).astype(int)


def played_out(clause: str, episodes_due: int, given: Record, answer: Record) -> Iterator[Breach]:
    """Every episode is played to its end. Steps after that are harmless if they go uncounted."""
    episodes = episodes_of(answer)
    yield from near(clause, "episodes played", len(episodes), episodes_due)
    for k, length in enumerate(scripted_lengths(given, len(episodes))):
        if len(episodes[k]) < length:
            yield from near(clause, f"steps in episode {k}", len(episodes[k]), length)
    starts = {tuple(steps[0, OBSERVATION]) for steps in episodes}
    if len(episodes) >= 30 and len(starts) < len(episodes) / 3:
        yield Breach(clause, "different starts", f"about {len(episodes)}", str(len(starts)))


def acted_on(
    clause: str, theta: Sequence[float], k: int, steps: Array, oracle: Oracle
) -> Iterator[Breach]:
    for t, (*seen, action) in enumerate(steps.tolist()):
        with suppress(TooClose):
            if (due := clear_action(theta, seen, oracle)) != action:
                policy, shown = (" ".join(f"{v:.6g}" for v in each) for each in (theta, seen))
                expected = f"{ACTION_NAMES[due]}, as theta {policy} does on seeing {shown}"
                what = f"action on step {t + 1} of episode {k}"
                yield Breach(clause, what, expected, ACTION_NAMES[1 - due])
