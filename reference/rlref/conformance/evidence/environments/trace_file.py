"""Rows in a file that is mapped to memory, so that they outlive a crash."""

import mmap
import struct
from pathlib import Path

from rlref.conformance.evidence.environments.trace import ROW, Trace

LENGTH = struct.Struct("q")
GROWTH = 2**21  # bytes


def mapped(path: Path, least_size: int) -> mmap.mmap:
    """A file as memory: what is written there is kept even if the process is killed."""
    with path.open("a+b") as file:
        # Written out, so that a full disk is an error here and not a signal later.
        file.write(bytes(max(least_size - path.stat().st_size, 0)))
        file.flush()
        return mmap.mmap(file.fileno(), 0)


class TraceFile:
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

    def read(self) -> Trace:
        return Trace.of(self.memory[LENGTH.size : LENGTH.size + self.used])

    def clear(self) -> None:
        self.used = 0
        LENGTH.pack_into(self.memory, 0, 0)

    def close(self) -> None:
        self.memory.close()
