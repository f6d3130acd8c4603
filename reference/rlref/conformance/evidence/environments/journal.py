"""All that an environment has shown, in a folder, so that a crash or a hang loses none of it."""

import struct
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from rlref.conformance.evidence.environments.trace_file import TraceFile, mapped
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.cartpole.interface_stages import ANY_WAY

# Whether the latest call is still running, its number, and its name.
CALL = struct.Struct("=?q64s")


class Tally(Struct):
    """Comparisons that are made on the spot, because rows cannot show them."""

    cases: int = 0
    # By the way in which they failed: how many, and the first.
    failures: dict[str, tuple[int, Example]] = msgspec.field(default_factory=dict)


class Summary(Struct):
    """What is known beside the trace."""

    description: str = ""  # of the class that is judged
    convention: str = ""
    cannot_show: frozenset[str] = frozenset()  # clauses that its interface has no part in
    is_vector: bool = False
    num_envs: int = 1
    watched: list[int] = msgspec.field(default_factory=list)  # what each row's `lane` stands for
    earlier_calls: int = 0  # those that earlier environments took, before they broke
    phases_begun: int = 0
    phases_finished: set[str] = msgspec.field(default_factory=set)
    tallies: dict[str, Tally] = msgspec.field(default_factory=dict)
    steered_by: list[str] = msgspec.field(default_factory=list)  # what `Survey` has measured
    seeded_restarts: int = 0  # starts after an episode's end that were compared under one seed
    # With more lanes than are watched: what all of them reached, and a few rows of each wrong kind.
    reach: bytearray = msgspec.field(default_factory=bytearray)
    wrong_rows: dict[int, bytes] = msgspec.field(default_factory=dict)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.summary_path = folder / "summary"
        self.summary = Summary()
        if self.summary_path.exists():
            self.summary = msgspec.msgpack.decode(self.summary_path.read_bytes(), type=Summary)
        self.trace, self.unscreened = TraceFile(folder / "trace"), TraceFile(folder / "unscreened")
        self.call = mapped(folder / "call", CALL.size)
        self.calls: int = CALL.unpack_from(self.call)[1]

    def save(self) -> None:
        draft = self.summary_path.with_suffix(".draft")
        draft.write_bytes(msgspec.msgpack.encode(self.summary))
        draft.replace(self.summary_path)

    def begin_call(self, name: str) -> None:
        self.calls += 1
        CALL.pack_into(self.call, 0, True, self.calls, name.encode())

    def end_call(self) -> None:
        self.call[0] = False

    def is_in_a_call(self) -> bool:
        return bool(self.call[0])

    def latest_call(self) -> str:
        running, calls, padded_name = CALL.unpack_from(self.call)
        name, number = padded_name.rstrip(b"\0").decode(), calls - self.summary.earlier_calls
        if number == 0:
            return "before the first call"
        call = f"{name}, which was call {number}"
        if self.summary.earlier_calls:
            call += " of a fresh environment"
        return call if running else f"after {call}"

    def count(self, clause: str, failure: Example | None, way: str = ANY_WAY) -> None:
        tally = self.summary.tallies.setdefault(clause, Tally())
        tally.cases += 1
        if failure is not None:
            count, first = tally.failures.get(way, (0, failure))
            tally.failures[way] = count + 1, first
            if not count:
                self.save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in (self.trace, self.unscreened, self.call):
            file.close()
