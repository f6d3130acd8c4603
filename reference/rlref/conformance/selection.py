"""Names of clauses and operations, as users type them in options and in files."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass

from rlref.conformance.clauses import clauses
from rlref.conformance.errors import UsageError
from rlref.conformance.operations import OPERATIONS

GYM = "gym"


def canonical(word: str) -> str | None:
    """The clause or the operation that a word names, whatever its case or its kind of dash."""
    word = word.translate(dict.fromkeys(map(ord, "‐‑‒–—−"), "-"))
    if word.upper() in clauses():
        return word.upper()
    return word.lower() if word.lower() in (*OPERATIONS, GYM) else None


def unknown(word: str) -> str:
    names = {name.lower(): name for name in (*clauses(), *OPERATIONS)}
    close = difflib.get_close_matches(word.lower(), names, n=1)
    hint = f"; did you mean {names[close[0]]}?" if close else ""
    return f"{word[:80]!r} is neither a clause nor an operation{hint}"


def read_names(option: str, values: str | Iterable[str]) -> frozenset[str]:
    """Clauses, operations, and prefixes such as CART that stand for all their clauses."""
    names = set()
    for value in [values] if isinstance(values, str) else values:
        for word in value.replace(",", " ").split() or [""]:
            family = {clause for clause in clauses() if clause.startswith(f"{word.upper()}-")}
            if name := canonical(word) or (option == "--require" and word == "all" and word):
                names.add(name)
            elif not family:
                raise UsageError(f"{option}: {unknown(word)}")
            names |= family
    return frozenset(names)


@dataclass(frozen=True)
class Selection:
    names: frozenset[str]

    def includes(self, clause: str, operation: str) -> bool:
        return not self.names or clause in self.names or operation in self.names
