"""The deviations that a team has accepted, and the model that they make for each operation."""

import difflib
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from rlref.conformance.subjects.shared.stages import REFERENCE, Deviation, Model
from rlref.conformance.subjects.table import ALTERNATIVES
from rlref.conformance.subjects.usage import stages_of


class BadDeviation(ValueError):
    pass


class Line(NamedTuple):
    """An accepted deviation: in the operations that it names, or in all if it names none."""

    deviation: Deviation
    operations: tuple[str, ...] = ()

    def applies_to(self, operation: str) -> bool:
        is_named = not self.operations or operation in self.operations
        return is_named and self.deviation.alternative.stage in stages_of(operation)

    def clashes_with(self, other: "Line") -> bool:
        shares_a_stage = self.deviation.alternative.stages & other.deviation.alternative.stages
        are_apart = (
            self.operations
            and other.operations
            and set(self.operations).isdisjoint(other.operations)
        )
        return bool(shares_a_stage and not are_apart)

    def __str__(self) -> str:
        scope = f" in {' '.join(self.operations)}" if self.operations else ""
        return f"{self.deviation}{scope}"


def model_for(lines: Sequence[Line], operation: str) -> Model:
    deviations = [line.deviation for line in lines if line.applies_to(operation)]
    return Model(*deviations) if deviations else REFERENCE


def as_name(typed: str) -> str:
    return re.sub("[_‐‑‒–—−]", "-", typed.strip().lower())


def near_alternative(typed: str) -> str | None:
    return next(
        iter(difflib.get_close_matches(as_name(typed), ALTERNATIVES, n=1, cutoff=0.7)), None
    )


def read_deviation(text: str) -> Deviation:
    """`name`, or `name=value`."""
    typed, has_value, typed_value = text.partition("=")
    name = as_name(typed)
    if name not in ALTERNATIVES:
        hint = f"; did you mean {near}?" if (near := near_alternative(name)) else ""
        raise BadDeviation(f"{typed.strip()[:80]!r} is no choice or bug that rlref knows{hint}")
    alternative = ALTERNATIVES[name]
    if alternative.parameter is None:
        if has_value:
            raise BadDeviation(f"{name} takes no value")
        return alternative.at()
    try:
        numbers = tuple(map(float, typed_value.replace("−", "-").split(",")))
    except ValueError:
        numbers = (math.nan,)
    deviation = alternative.at(numbers[0] if len(numbers) == 1 else numbers)
    if not deviation.is_allowed:
        given = f", not {typed_value.strip()[:80]!r}" if has_value else ""
        raise BadDeviation(f"write {name}=VALUE, with {alternative.parameter}{given}")
    return deviation
