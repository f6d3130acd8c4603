"""A row: one thing that one lane showed. Rows are kept in files, so that they outlive a crash."""

import mmap
import struct
from pathlib import Path
from typing import Any

import numpy as np

from rlref.core.cartpole import START_RANGE, TIME_LIMIT, has_failed

STEP, RESET, AUTORESET = range(3)

# `elapsed`, `ended`, `cut_in` and `before` describe the lane as it was until then. `cut_in` says
# that its episode began with a reset() that was not simply its turn.
ROW = np.dtype(
    [
        *[(name, float) for name in ("tick", "lane", "kind", "action")],
        *[(name, float) for name in ("elapsed", "ended", "cut_in")],
        *[(name, float, 4) for name in ("before", "after")],
        *[(name, float) for name in ("reward", "terminated", "truncated")],
    ]
)
PACKED_ROW = struct.Struct(f"{ROW.itemsize // 8}d")
LENGTH = struct.Struct("q")
GROWTH = 2**21  # bytes


def could_be_a_start(observations: Any) -> Any:
    return np.abs(observations).max(axis=-1) <= START_RANGE * (1 + 1e-6)


def is_ending(rows: Any) -> Any:
    return (rows["terminated"] != 0) | (rows["truncated"] != 0)


def is_past_a_limit(rows: Any) -> Any:
    return has_failed(rows["after"].T)


def last_step(rows: Any) -> int:
    """Step 500, or the earlier step at which this environment truncates its longest episodes."""
    steps = rows["kind"] == STEP
    longest = int(rows["elapsed"][steps].max(initial=0)) + 1
    last = rows[steps & (rows["elapsed"] == longest - 1)]
    cut_short = ((last["truncated"] != 0) & (last["terminated"] == 0)).any()
    return min(longest, TIME_LIMIT) if cut_short else TIME_LIMIT


def mapped(path: Path, least_size: int) -> mmap.mmap:
    """A file as memory: what is written there is kept even if the process is killed."""
    with path.open("a+b") as file:
        # Written out, so that a full disk is an error here and not a signal later.
        file.write(bytes(max(least_size - path.stat().st_size, 0)))
        file.flush()
        return mmap.mmap(file.fileno(), 0)


class RowFile:
    """The number of bytes in use, then the rows."""

    def __init__(self, path: Path) -> None:
        self.path, self.memory = path, mapped(path, LENGTH.size)
        (self.used,) = LENGTH.unpack_from(self.memory)

    def __len__(self) -> int:
        return int(self.used // ROW.itemsize)

    def append(self, rows: bytes) -> None:
        start = LENGTH.size + self.used
        end = start + len(rows)
        if end > len(self.memory):
            self.memory.close()
            self.memory = mapped(self.path, end + GROWTH)
        self.memory[start:end] = rows
        self.used += len(rows)
        LENGTH.pack_into(self.memory, 0, self.used)

    def read(self) -> Any:
        return np.frombuffer(self.memory[LENGTH.size : LENGTH.size + self.used], ROW)

    def clear(self) -> None:
        self.used = 0
        LENGTH.pack_into(self.memory, 0, 0)

    def close(self) -> None:
        self.memory.close()
