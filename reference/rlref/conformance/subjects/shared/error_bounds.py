"""What the error bounds of every subject share. They keep each case clear of every decision."""

from typing import Any, NamedTuple

from rlref.conformance.subjects.shared.precision import Precision

# Past this, an error bound is no longer a small perturbation, and would let faults through.
LOOSEST = 0.02


def leeway(tolerance: Any, error: Any, precision: Precision) -> Any:
    """How far two ports with one fault may differ: the fault's own effect is rounded too."""
    return tolerance + (tolerance > 0) * 64 * precision.eps * abs(error)


class TooClose(Exception):
    """A correct port could answer this input differently, so it makes no case."""


class Rule(NamedTuple):
    """The clause that one field of a reply answers to, and how far off it may be."""

    clause: str
    tolerance: float = 0.0


Rules = dict[str, Rule]


class Undetermined(TooClose):
    """The model leaves this answer open, as when it lets a library's sort break a tie."""


class Endless(Undetermined):
    """A model's episode goes on and on, so a port like it would never answer."""
