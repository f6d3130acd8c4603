"""The clauses, read from the spec's own pages so that there is one list of them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[3]
# A wheel carries the spec inside the package; a checkout has it at the top.
SPEC = PACKAGE / "spec" if (PACKAGE / "spec").is_dir() else PACKAGE.parents[1] / "spec"

CLAUSE_ID = r"[A-Z]{2,4}-\d+"
SECTION = re.compile(rf"^## ({CLAUSE_ID}) \((MUST|SHOULD)\) (.+?)$(.*?)(?=^## |\Z)", re.M | re.S)


@dataclass(frozen=True)
class Clause:
    id: str
    level: str
    title: str
    builds_on: tuple[str, ...]


@cache
def clauses() -> dict[str, Clause]:
    found = {}
    for page in sorted((SPEC / "clauses").glob("*.md")):
        for name, level, title, text in SECTION.findall(page.read_text(encoding="utf-8")):
            builds_on = re.findall(CLAUSE_ID, text.partition("\nBuilds on ")[2])
            found[name] = Clause(name, level, title, tuple(builds_on))
    return found


@cache
def foundations(clause: str) -> frozenset[str]:
    """The clause and all that it builds on, however indirectly."""
    return frozenset([clause]).union(*map(foundations, clauses()[clause].builds_on))
