"""Names of clauses and operations, as users type them in options and in files."""

import difflib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.subjects.usage import GYM
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.targets.functions.wire import ENV_RESET, ENV_STEP


def canonical(word: str) -> str | None:
    """The clause or the operation that a word names, whatever its case or its kind of dash."""
    word = word.translate(dict.fromkeys(map(ord, "‐‑‒–—−"), "-"))
    if word.upper() in clauses():
        return word.upper()
    if word.lower() in (ENV_RESET, ENV_STEP):
        return GYM
    return word.lower() if word.lower() in (*OPERATIONS, GYM) else None


def unknown(word: str) -> str:
    names = {name.lower(): name for name in (*clauses(), *OPERATIONS)}
    close = difflib.get_close_matches(word.lower(), names, n=1)
    hint = f"; did you mean {names[close[0]]}?" if close else ""
    return f"{word[:80]!r} is neither a clause nor an operation{hint}"


def read_words(option: str, values: str | Iterable[str]) -> dict[str, frozenset[str]]:
    """Each name that was given, with what it stands for: itself, or for CART all its clauses."""
    meanings = {}
    for value in [values] if isinstance(values, str) else values:
        for word in value.replace(",", " ").split() or [""]:
            family = {clause for clause in clauses() if clause.startswith(f"{word.upper()}-")}
            name = word if (option, word) == ("--require", "all") else canonical(word)
            if name:
                meanings[name] = frozenset([name])
            elif family:
                meanings[word.upper()] = frozenset(family)
            else:
                raise UsageError(f"{option}: {unknown(word)}")
    return meanings


def read_names(option: str, values: str | Iterable[str]) -> frozenset[str]:
    return frozenset().union(*read_words(option, values).values())


class Checks(NamedTuple):
    """Those of a clause, of an operation, or of a clause in one operation."""

    clause: str | None
    operation: str | None

    def covers(self, clause: str, operation: str) -> bool:
        return self.clause in (None, clause) and self.operation in (None, operation)

    def __str__(self) -> str:
        return " ".join(filter(None, self))


class Selection:
    """What `--only` chose, less what the known-failures file skips."""

    def __init__(self, only: str | Iterable[str] = (), skipped: Sequence[Checks] = ()) -> None:
        self.skipped = skipped
        self.words = read_words("--only", only)
        self.names: frozenset[str] = frozenset().union(*self.words.values())

    def chooses(self, clause: str, operation: str) -> bool:
        return not self.names or clause in self.names or operation in self.names

    def skips(self, clause: str, operation: str) -> bool:
        return any(each.covers(clause, operation) for each in self.skipped)

    def includes(self, clause: str, operation: str) -> bool:
        return self.chooses(clause, operation) and not self.skips(clause, operation)

    def require_offered(self, offered: set[tuple[str, str]], others: Sequence[str] = ()) -> None:
        """Refuse any name that selects nothing. `others` are the port's remaining functions."""
        at_hand = {name for pair in offered for name in pair}
        for word, names in self.words.items():
            if names.isdisjoint(at_hand):
                near = difflib.get_close_matches(word, [*others, *at_hand], n=1, cutoff=0.85)
                hint = f"; it has {near[0]}, so is one of the two misspelt?" if near else ""
                raise UsageError(
                    f"--only {word} selects nothing: this port offers no check of {word}{hint}"
                )
