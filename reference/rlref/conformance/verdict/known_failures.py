"""The known-failures file: failures that a team has accepted for now."""

import re
from dataclasses import dataclass
from pathlib import Path

from rlref.conformance.evidence.selection import canonical, unknown
from rlref.conformance.subjects.shared.clauses import CLAUSE_ID, clauses
from rlref.conformance.targets.errors import UsageError

LARGEST_FILE = 2**20


@dataclass(frozen=True)
class Entry:
    """A clause, an operation, or a clause in one operation."""

    place: str
    clause: str | None
    operation: str | None

    def covers(self, clause: str, operation: str) -> bool:
        return self.clause in (None, clause) and self.operation in (None, operation)

    def __str__(self) -> str:
        return f"{self.place}: {' '.join(filter(None, (self.clause, self.operation)))}"


def read_entry(place: str, words: list[str]) -> Entry:
    found: dict[bool, str] = {}
    for word in words:
        name = canonical(word)
        # A well-formed name may have existed once; such an entry is stale, not a typing error.
        if name is None and re.fullmatch(rf"{CLAUSE_ID}|[a-z]+(_[a-z]+)+", word):
            name = word
        if name is None:
            raise UsageError(f"{place}: {unknown(word)} (a comment starts with #)")
        is_clause = name in clauses() or "-" in name
        if is_clause in found:
            raise UsageError(f"{place}: put {found[is_clause]} and {name} on lines of their own")
        found[is_clause] = name
    return Entry(place, found.get(True), found.get(False))


def read_known_failures(path: Path) -> list[Entry]:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise UsageError(f"{path} is larger than a known-failures file may be (1 MiB)")
        if b"\0" in data:
            raise UnicodeError
        lines = data.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    worded = (re.findall(r"[^\s,;\"'\ufeff\u200b]+", line.partition("#")[0]) for line in lines)
    return [read_entry(f"{path}:{n}", words) for n, words in enumerate(worded, 1) if words]
