"""What the table declares about each operation."""

import copy
import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np

from rlref import public
from rlref.conformance.subjects.shared.arrays import as_array
from rlref.conformance.subjects.shared.cases import Answer, Answered, Case
from rlref.conformance.subjects.shared.error_bounds import Rules
from rlref.conformance.subjects.shared.fields import Field, Record, Values, as_numbers, fields
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.long_runs import Alternatives
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import OwnGenerator
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64, Precision
from rlref.conformance.subjects.shared.stages import Deviation, Function, Model
from rlref.core.randomness import Draws

Probes = Iterable[tuple[Any, ...]]
# Puts inputs to the port. There is no answer if they make no fair case, or if the port has broken.
Ask = Callable[[tuple[Any, ...]], Answer | None]

# Beside the reference's defaults: CartPole's number of weights, and its learner's γ.
ALSO_FIXED = {"gamma": 0.99, "n_params": 4}
SIZES = "n_iter", "n_episodes", "n_eval_episodes", "population"
MOST_GROWTH = 40  # a case that its fixed sizes would make longer than this is left out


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
        self.fixed: Values = {}  # the parameters that a port has at their defaults, and no other

    @cached_property
    def defaults(self) -> Values:
        """Of the request's fields that code may fix. No baseline is a step size of 0."""
        parameters = inspect.signature(getattr(public, self.name)).parameters.values()
        usual = {
            each.name: each.default or 0 for each in parameters if each.default is not each.empty
        }
        names = [field.name for field in self.request]
        return {name: value for name, value in (usual | ALSO_FIXED).items() if name in names}

    def fixing(self, names: Iterable[str]) -> Self:
        """The operation, as it is asked of a port that fixes these parameters."""
        narrowed = copy.copy(self)
        narrowed.fixed = {name: self.defaults[name] for name in names}
        return narrowed

    def as_fixed(self, request: Values, precision: Precision) -> Values:
        """The nearest request that has the fixed parameters."""
        whole = {field.name for field in self.request if field.kind == "integer"}
        request = request | {
            name: value if name in whole else precision.round(value)
            for name, value in self.fixed.items()
        }
        if self.fixed and "n_elite" in request:
            request["population"] = max(request["population"], request["n_elite"])
        return request

    def growth(self, inputs: Sequence[Any]) -> float:
        """How many times as much work the fixed parameters make of these inputs."""
        return math.prod(
            self.fixed[field.name] / max(value, 1)
            for field, value in zip(self.request, inputs, strict=False)
            if field.name in self.fixed and field.name in SIZES
        )

    def changed_by_fixing(self, inputs: Sequence[Any]) -> list[Field]:
        return [
            field
            for field, value in zip(self.request, inputs, strict=False)
            if field.name in self.fixed
            if value not in (self.fixed[field.name], FLOAT32.round(self.fixed[field.name]))
        ]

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

    def precision_of(self, result: Any) -> str | None:
        """What the first real field of a Python function's result is in, if it tells."""
        pairs = zip(self.reply, self.unpack(result), strict=False)
        numbers = next((as_array(value) for field, value in pairs if field.kind == "real"), None)
        if numbers is None:
            return None
        if numbers.dtype == np.float32:
            return FLOAT32.name
        return FLOAT64.name if (numbers != numbers.astype(np.float32)).any() else None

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
