"""What the table declares about each operation."""

from collections.abc import Callable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rlref.conformance.subjects.shared.fields import Field, Values, fields
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.precision import Precision

Record = SimpleNamespace
Function = Callable[..., Any]
Probes = Iterable[tuple[Any, ...]]


class Rule(NamedTuple):
    """The clause that one field of a reply answers to, and how far off it may be."""

    clause: str
    tolerance: float = 0.0


Rules = dict[str, Rule]


class TooClose(Exception):
    """A correct port could answer this input differently, so it makes no case."""


class Operation:
    """One function of the reference. The first line of a subclass's docstring is its summary."""

    name: ClassVar[str]
    takes: ClassVar[str]
    gives: ClassVar[str]
    clauses: ClassVar[tuple[str, ...]]
    sweep: ClassVar[int] = 0  # how many evenly spread cases a default run adds
    random: ClassVar[bool] = False  # whether a request ends in draws, and a reply in their count
    has_long_runs: ClassVar[bool] = False

    def __init__(self) -> None:
        self.request: tuple[Field, ...] = fields(self.takes + " draws[]" * self.random)
        self.reply: tuple[Field, ...] = fields(self.gives + " used:integer" * self.random)

    def probes(self, precision: Precision) -> Probes:
        """Inputs chosen one by one, each as the request's fields in order."""
        raise NotImplementedError

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        """Any valid input, as the request's fields in order."""
        raise NotImplementedError

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        """How each field of the reply is judged. A field that is left out is not judged."""
        raise NotImplementedError

    def idle_draws(self, given: Record) -> int:
        """At most how many draws cannot matter, and may be left out with an own generator."""
        return 0

    def arguments(self, given: Values) -> Values:
        """The request, less its draws, as the Python function's arguments."""
        return {name: np.array(v) if isinstance(v, tuple) else v for name, v in given.items()}

    def call(self, function: Function, arguments: Values) -> Any:
        return function(**arguments)

    def unpack(self, result: Any) -> Sequence[Any]:
        """What the Python function returned, as the reply's fields in order."""
        return tuple(result) if " " in self.gives else (result,)
