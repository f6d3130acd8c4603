"""The numbers that a deviation may have, as they are fitted, written and read."""

from collections.abc import Iterator
from typing import NamedTuple

from rlref.conformance.subjects.shared.fields import spell

Value = float | tuple[float, ...]


class Parameter(NamedTuple):
    """A deviation's number. Outside `low` and `high` it is absurd, whether fitted or typed."""

    low: float
    high: float
    usual: tuple[Value, ...] = ()  # tried as well, and alone where nothing can be measured
    ours: float | None = None  # the reference's; a value within 1% of it is a slip, and no choice
    is_whole: bool = False
    is_smooth: bool = True  # false for a threshold, which no one answer pins down
    sizes: tuple[int, ...] = (1,)  # how many numbers it may hold

    def allows(self, value: Value) -> bool:
        numbers = value if isinstance(value, tuple) else (value,)
        are_whole = not self.is_whole or all(float(number).is_integer() for number in numbers)
        are_in_range = all(self.low <= number <= self.high for number in numbers)
        return len(numbers) in self.sizes and are_whole and are_in_range

    def is_a_slip(self, value: Value) -> bool:
        if self.ours is None or isinstance(value, tuple):
            return False
        return abs(value - self.ours) <= 0.01 * abs(self.ours)

    def __str__(self) -> str:
        kind = "a whole number" if self.is_whole else "a number"
        if self.sizes != (1,):
            kind = f"{' or '.join(map(str, self.sizes))} numbers with commas between, each"
        return f"{kind} from {self.low:g} to {self.high:g}"


def in_floats(value: Value) -> Value:
    return tuple(map(float, value)) if isinstance(value, tuple) else float(value)


def written(value: Value) -> str:
    return ",".join(map(spell, value)) if isinstance(value, tuple) else spell(value)


def is_short(value: Value | None) -> bool:
    """Whether someone might have typed it."""
    numbers = () if value is None else value if isinstance(value, tuple) else (value,)
    return all(number == float(f"{number:.4g}") for number in numbers)


def roundings(value: float) -> Iterator[float]:
    """With ever more digits, up to the value itself."""
    return iter(dict.fromkeys(float(f"{value:.{digits}g}") for digits in range(1, 18)))


def simplest_between(low: float, high: float) -> float:
    """The number with the fewest digits, from `low` to `high` inclusive."""
    if low <= 0 <= high:
        return 0.0
    return next((each for each in roundings((low + high) / 2) if low <= each <= high), float(low))
