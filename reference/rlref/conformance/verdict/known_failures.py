"""The known-failures file: the deviations that a team has accepted, and the checks it skips."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rlref.conformance.evidence.selection import Checks, canonical, unknown
from rlref.conformance.subjects.accepted import BadDeviation, Line, near_alternative, read_deviation
from rlref.conformance.subjects.shared.clauses import CLAUSE_ID
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.subjects.usage import GYM
from rlref.conformance.targets.errors import UsageError

LARGEST_FILE = 2**20
WORD = re.compile(r"[^\s,;\"'\ufeff\u200b]+")


@dataclass(frozen=True)
class Skip:
    checks: Checks

    def __str__(self) -> str:
        return f"skip {self.checks}"


@dataclass(frozen=True)
class Entry:
    """One line of the file. Bare `Checks`, as release 0.1.0 had them, excuse nothing."""

    place: str
    text: str  # as it was typed, with its ending
    meaning: Line | Skip | Checks | None

    @property
    def comment(self) -> str:
        return "".join(self.text.partition("#")[1:]).rstrip()


@dataclass(frozen=True)
class Known:
    entries: Sequence[Entry] = ()

    def __post_init__(self) -> None:
        earlier: dict[Line, str] = {}
        for entry in self.entries:
            if isinstance(line := entry.meaning, Line) and line not in earlier:
                for other, place in earlier.items():
                    if line.clashes_with(other):
                        raise UsageError(
                            f"{entry.place}: {line} cannot hold with {other} ({place})"
                        )
                earlier[line] = entry.place

    @property
    def lines(self) -> list[Line]:
        meanings = (entry.meaning for entry in self.entries)
        return list(dict.fromkeys(each for each in meanings if isinstance(each, Line)))

    @property
    def skipped(self) -> list[Checks]:
        return [entry.meaning.checks for entry in self.entries if isinstance(entry.meaning, Skip)]


def check_name(word: str) -> str | None:
    """A well-formed name may have existed once; such an entry is stale, not a typing error."""
    is_well_formed = re.fullmatch(rf"{CLAUSE_ID}|[a-z]+(_[a-z]+)+", word)
    return canonical(word) or (word if is_well_formed else None)


def read_checks(place: str, words: list[str]) -> Checks:
    found: dict[bool, str] = {}
    for word in words:
        if (name := check_name(word)) is None:
            raise UsageError(f"{place}: {unknown(word)} (a comment starts with #)")
        is_clause = "-" in name
        if is_clause in found:
            raise UsageError(f"{place}: put {found[is_clause]} and {name} on lines of their own")
        found[is_clause] = name
    if not found:
        raise UsageError(f"{place}: say which clause or operation to skip")
    return Checks(found.get(True), found.get(False))


def read_line(place: str, text: str) -> Line:
    deviation, *scope = re.split(r"\s+in\s+", text, maxsplit=1, flags=re.IGNORECASE)
    operations = tuple(word.lower() for word in WORD.findall("".join(scope)))
    for name in operations:
        if name not in (*OPERATIONS, GYM):
            raise UsageError(f"{place}: {name[:80]!r} is not an operation")
    try:
        return Line(read_deviation(deviation), operations)
    except BadDeviation as error:
        raise UsageError(f"{place}: {error}") from None


def read_entry(place: str, text: str) -> Entry:
    code = text.partition("#")[0].strip(" \t\r\n\"';\ufeff\u200b")
    if not (words := WORD.findall(code)):
        return Entry(place, text, None)
    if words[0].lower() == "skip":
        return Entry(place, text, Skip(read_checks(place, words[1:])))
    is_a_deviation = "=" in code or (not canonical(words[0]) and near_alternative(words[0]))
    return Entry(
        place, text, read_line(place, code) if is_a_deviation else read_checks(place, words)
    )


def read_choices(choices: str | Iterable[str]) -> list[Entry]:
    """What `--choice` gave."""
    texts = [choices] if isinstance(choices, str) else choices
    try:
        return [Entry("--choice", "", Line(read_deviation(text))) for text in texts]
    except BadDeviation as error:
        raise UsageError(f"--choice: {error}") from None


def read_known_failures(path: Path) -> list[Entry]:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise UsageError(f"{path} is larger than a known-failures file may be (1 MiB)")
        if b"\0" in data:
            raise UnicodeError
        lines = data.decode("utf-8-sig").splitlines(keepends=True)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    return [read_entry(f"{path}:{n}", line) for n, line in enumerate(lines, 1)]
