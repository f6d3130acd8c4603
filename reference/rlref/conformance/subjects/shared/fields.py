"""The typed fields of requests and replies."""

import math
import re
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from rlref.conformance.subjects.shared.arrays import as_array

# A number for each scalar field, and a tuple of numbers for each other field.
Values = dict[str, Any]
Record = SimpleNamespace  # the same, with an attribute for each field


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


def spell(number: float) -> str:
    """The shortest text that C, Rust and JavaScript all read back as the same number."""
    if math.isfinite(number):
        return repr(number).removesuffix(".0")
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def spelled(value: float | tuple[float, ...]) -> str:
    return " ".join(map(spell, value)) if isinstance(value, tuple) else spell(value)


def as_numbers(field: Field, value: Any) -> float | tuple[float, ...]:
    if field.scalar and isinstance(value, float | int):
        return float(value)
    array = as_array(value)
    if array.dtype.kind not in "biuf" or field.size not in (None, array.size):
        raise ValueError(field.name)
    numbers = tuple(array.astype(float, copy=False).ravel().tolist())
    return numbers[0] if field.scalar else numbers
