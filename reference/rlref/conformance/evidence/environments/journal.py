"""All that a flight has shown so far, in a folder, so that a crash or a hang loses none of it."""

import pickle
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from rlref.conformance.evidence.environments.reach import LaneReach
from rlref.conformance.evidence.environments.rows import RowFile, mapped
from rlref.conformance.evidence.records import Example

# Whether the latest call is still running, its number, and its name.
CALL = struct.Struct("=?q64s")


@dataclass
class Tally:
    """Comparisons that are made on the spot, because rows cannot show them."""

    cases: int = 0
    failed: int = 0
    example: Example | None = None


@dataclass
class Summary:
    """What is known beside the rows."""

    subject: str = ""  # the class that is judged
    is_vector: bool = False
    num_envs: int = 1
    watched: list[int] = field(default_factory=list)  # the lane that each row's `lane` stands for
    first_tick: int = 0  # how many calls earlier environments took, before they broke
    phases_begun: int = 0
    phases_finished: set[str] = field(default_factory=set)
    tallies: dict[str, Tally] = field(default_factory=dict)
    seeded_restarts: int = 0  # starts after an episode's end that were compared under one seed
    # With more lanes than are watched: what all of them reached, and a few rows of each wrong kind.
    screened: LaneReach | None = None
    wrong_rows: dict[int, Any] = field(default_factory=dict)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.summary_path = folder / "summary"
        self.summary = Summary()
        if self.summary_path.exists():
            self.summary = pickle.loads(self.summary_path.read_bytes())
        self.rows, self.unscreened = RowFile(folder / "rows"), RowFile(folder / "unscreened")
        self.call = mapped(folder / "call", CALL.size)
        self.tick: int = CALL.unpack_from(self.call)[1]

    def save(self) -> None:
        draft = self.summary_path.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(self.summary))
        draft.replace(self.summary_path)

    def begin_call(self, name: str) -> None:
        self.tick += 1
        CALL.pack_into(self.call, 0, True, self.tick, name.encode())

    def end_call(self) -> None:
        self.call[0] = False

    def is_in_a_call(self) -> bool:
        return bool(self.call[0])

    def latest_call(self) -> str:
        running, tick, padded_name = CALL.unpack_from(self.call)
        name, number = padded_name.rstrip(b"\0").decode(), tick - self.summary.first_tick
        if number == 0:
            return "before the first call"
        call = f"{name}, which was call {number}"
        if self.summary.first_tick:
            call += " of a fresh environment"
        return call if running else f"after {call}"

    def count(self, clause: str, failure: Example | None) -> None:
        tally = self.summary.tallies.get(clause) or self.summary.tallies.setdefault(clause, Tally())
        tally.cases += 1
        if failure is not None:
            tally.failed += 1
            if tally.example is None:
                tally.example = failure
                self.save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in (self.rows, self.unscreened, self.call):
            file.close()
