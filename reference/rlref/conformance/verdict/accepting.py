"""Bringing a known-failures file up to date with what a check has shown."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rlref.conformance.evidence.selection import Checks
from rlref.conformance.subjects.accepted import Line
from rlref.conformance.subjects.shared.stages import Deviation
from rlref.conformance.verdict.known_failures import Entry, Known, Skip
from rlref.conformance.verdict.ruling import Ruling


def remark(deviation: Deviation) -> str:
    kind = "choice" if deviation.is_choice else "bug"
    return f"# {kind}, {deviation.alternative.clauses[0]}: {deviation.advice}"


def new_entry(place: str, meaning: Line | Skip) -> Entry:
    if isinstance(meaning, Skip):
        return Entry(place, f"{meaning}\n", meaning)
    return Entry(place, f"{meaning}  {remark(meaning.deviation)}\n", meaning)


def as_file(entries: Sequence[Entry]) -> bytes:
    ending = "\r\n" if any(entry.text.endswith("\r\n") for entry in entries) else "\n"
    return "".join(entry.text.rstrip("\r\n") + ending for entry in entries).encode()


def successors(ruling: Ruling, entry: Entry, found: Sequence[Line]) -> Sequence[Line | Skip] | None:
    """What takes the place of an entry, or None if it stands."""
    meaning = entry.meaning
    if isinstance(meaning, Checks):
        return ruling.lines_in_place_of(meaning)
    if isinstance(meaning, Skip):
        return None if ruling.is_offered(meaning.checks) else []
    if meaning is None:
        return None

    clashing = [line for line in found if line.clashes_with(meaning)]
    accounts = [each for each in ruling.diagnosis.accounts if meaning.applies_to(each.operation)]
    holding = [
        each.operation
        for each in accounts
        if meaning.deviation not in each.withdrawn
        if not any(line.applies_to(each.operation) for line in clashing)
    ]
    if not holding or meaning in ruling.idle_lines:
        return clashing
    if clashing or len(holding) < len(accounts):
        return [Line(meaning.deviation, tuple(holding)), *clashing]
    return None


def amended(ruling: Ruling, path: Path) -> Known:
    """With a line for each deviation that was named, and none that no longer holds."""
    found = [root.lines[0] for root in ruling.roots if root.lines and not root.is_withdrawn]
    entries: list[Entry] = []

    def add(meanings: Iterable[Line | Skip]) -> None:
        for meaning in meanings:
            if all(meaning != each.meaning for each in entries):
                entries.append(new_entry("", meaning))

    for entry in ruling.demands.known.entries:
        replacements = successors(ruling, entry, found)
        if replacements is None and entry.text:
            entries.append(entry)
        elif replacements is None and isinstance(entry.meaning, Line):  # it came from --choice
            add([entry.meaning])
        else:
            is_ours = isinstance(entry.meaning, Line) and entry.comment == remark(
                entry.meaning.deviation
            )
            if entry.comment and not is_ours:
                entries.append(Entry("", f"{entry.comment}\n", None))
            add(replacements or ())
    add(found)
    return Known([replace(entry, place=f"{path}:{n}") for n, entry in enumerate(entries, 1)])
