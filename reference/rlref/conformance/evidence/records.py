"""The parts of a report that the evidence supplies."""

from msgspec import Struct


class Example(Struct, frozen=True):
    """One wrong answer. Numbers are text, because JSON has neither NaN nor infinity."""

    inputs: dict[str, str]
    field: str
    expected: str
    actual: str
    tolerance: str
    request: str = ""
    parting: str = ""  # where a list of answers first parts from the expected one


class Cause(Struct, frozen=True):
    """A change to the reference that reproduces the port's answers, or a hint that they give."""

    name: str
    advice: str
    variant: bool = False
    statistical: bool = False  # it gives a sample like the port's, as others might too
    line: str = ""  # what accepts it in a known-failures file, if anything can


class Sample(Struct, frozen=True):
    """A sample, and the gap between cumulative distributions that it is all but sure to detect."""

    name: str
    operation: str
    size: int
    detectable_gap: float


class Narrowing(Struct, frozen=True):
    """An operation that the port offers for only some requests."""

    operation: str
    fixed: dict[str, str]  # it was asked only with these parameters
    unsupported: int  # how many requests it declined even so
    answered: int


class Unjudged(Struct, frozen=True):
    """A clause that has not passed in this operation, because the check could not show it."""

    clause: str
    operation: str
    reason: str
    undecided: bool = True  # false if out of this way in's reach, or hidden by a reported failure
