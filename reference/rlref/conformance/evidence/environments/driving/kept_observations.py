"""Keeping observations as a user would, to see whether the environment writes to them (ENV-6)."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.evidence.environments.journal import Journal
from rlref.conformance.evidence.environments.trace import float32_text
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.arrays import on_the_host

# Each observation is kept for a few calls. A few are kept to the end of the phase, because a pool
# of buffers may take long to come round.
RECENT, KEEP_ONE_IN, MOST_KEPT_LONG = 8, 100, 50


class Kept(NamedTuple):
    what: str
    call: str
    value: Any  # the very object that the environment returned
    dtype: Any
    as_returned: bytes


class Keeper:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.recent: deque[Kept] = deque()
        self.old: list[Kept] = []

    def keep(self, what: str, call: str, value: Any, numbers: Any) -> None:
        self.recent.append(Kept(what, call, value, numbers.dtype, numbers.tobytes()))
        if len(self.recent) > RECENT:
            oldest = self.recent.popleft()
            self.compare(oldest)
            if self.journal.calls % KEEP_ONE_IN == 0 and len(self.old) < MOST_KEPT_LONG:
                self.old.append(oldest)

    def compare_all(self) -> None:
        for kept in (*self.recent, *self.old):
            self.compare(kept)
        self.old.clear()

    def compare(self, kept: Kept) -> None:
        try:
            now = np.asarray(on_the_host(kept.value), kept.dtype).tobytes()
        except Exception:  # its memory has been given back, as JAX's may be
            now = b""
        self.journal.count("ENV-6", None if now == kept.as_returned else change(kept, now))


def change(kept: Kept, now: bytes) -> Example:
    inputs = {"call": f"{kept.call}, then later calls"}
    if len(now) != len(kept.as_returned):
        return Example(inputs, f"{kept.what}, kept", "the same numbers", "none to read", "0")
    old, new = (np.frombuffer(data, kept.dtype).reshape(-1, 4) for data in (kept.as_returned, now))
    lane = (old != new).any(axis=1).argmax()
    expected, actual = (" ".join(map(float32_text, table[lane])) for table in (old, new))
    return Example(inputs, f"{kept.what}, kept", expected, actual, "0")
