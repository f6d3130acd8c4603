"""What the table declares about each operation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from rlref.conformance.subjects.shared.cases import Answer, Answered, Case
from rlref.conformance.subjects.shared.error_bounds import Rules
from rlref.conformance.subjects.shared.fields import Record, Values, as_numbers, fields
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.long_runs import Alternatives
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import OwnGenerator
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Deviation, Function, Model
from rlref.core.randomness import Draws

Probes = Iterable[tuple[Any, ...]]
# Puts inputs to the port. There is no answer if they make no fair case, or if the port has broken.
Ask = Callable[[tuple[Any, ...]], Answer | None]


class Operation:
    """One function of the reference. The first line of a subclass's docstring is its summary."""

    name: ClassVar[str]
    takes: ClassVar[str]
    gives: ClassVar[str]
    clauses: ClassVar[tuple[str, ...]]
    sweep: ClassVar[int] = 0  # how many evenly spread cases a default run adds
    random: ClassVar[bool] = False  # whether a request ends in draws, and a reply in their count
    solves_for_numbers: ClassVar[bool] = True  # false if `measured` finds them all
    # The recipes of its stored long runs, and how it is judged when the draws are the port's own.
    long_runs: Callable[[], Iterator[Alternatives]] | None = None
    own_generator: Callable[[Model], OwnGenerator] | None = None

    def __init__(self) -> None:
        self.request, self.reply = fields(self.takes), fields(self.gives)
        self.gives_several = len(self.reply) > 1
        if self.random:
            self.request += fields("draws[]")
            self.reply += fields("used:integer")

    def probes(self, precision: Precision) -> Probes:
        """Inputs chosen one by one, each as the request's fields in order."""
        raise NotImplementedError

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        """Any valid input, as the request's fields in order."""
        raise NotImplementedError

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        """What the model's function returns, in the shape of the Python function's result."""
        raise NotImplementedError

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        """How each field of the reply is judged. A field that is left out is not judged."""
        raise NotImplementedError

    def follow_up(self, ask: Ask) -> None:
        """Close in on the port's own thresholds. It is asked only if it may have other ones."""

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        """Deviations whose numbers can be read off these answers, alone or in groups."""
        return iter(())

    def as_read(self, case: Case, answer: Answer) -> Answered:
        """The two as they are compared, where a kind of answer needs recognising first."""
        return case, answer

    def parting(
        self, given: Record, name: str, due: Sequence[float], found: Sequence[float]
    ) -> str:
        """What it means that a list has another length than is due."""
        return f"{name} has {len(found)} numbers, not {len(due)}"

    def arguments(self, given: Values) -> Values:
        """The request, less its draws, as the Python function's arguments."""
        return {name: np.array(v) if isinstance(v, tuple) else v for name, v in given.items()}

    def call(self, function: Function, arguments: Values) -> Any:
        return function(**arguments)

    def unpack(self, result: Any) -> Sequence[Any]:
        """What the Python function returned, as the reply's fields in order."""
        return tuple(result) if self.gives_several else (result,)

    def read(self, result: Any, draws_used: int) -> Values:
        values = [*self.unpack(result), draws_used] if self.random else self.unpack(result)
        return {f.name: as_numbers(f, value) for f, value in zip(self.reply, values, strict=True)}


def operations_in(module: ModuleType) -> list[Operation]:
    """Those that the module defines, in their order."""
    classes = (member for member in vars(module).values() if isinstance(member, type))
    return [
        each()
        for each in classes
        if issubclass(each, Operation) and each.__module__ == module.__name__
    ]
