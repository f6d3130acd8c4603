"""The typed fields of requests and replies."""

import re
from dataclasses import dataclass
from typing import Any

# A number for each scalar field, and a tuple of numbers for each other field.
Values = dict[str, Any]


@dataclass(frozen=True)
class Field:
    """Declared as `name`, `name[4]` or `name[]`, then `:integer` or `:float32` if not a real."""

    name: str
    kind: str
    scalar: bool
    size: int | None  # None for a list, which travels with its length in front

    def __str__(self) -> str:
        return self.name if self.scalar else f"{self.name}[{self.size or ''}]"


def fields(declaration: str) -> tuple[Field, ...]:
    return tuple(
        Field(name, kind or "real", not brackets, (int(size) if size else None) if brackets else 1)
        for name, brackets, size, kind in re.findall(r"(\w+)(\[(\d*)\])?(?::(\w+))?", declaration)
    )
