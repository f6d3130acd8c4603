"""Stages, the deviations that replace them, and models, which pick one function for each stage."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypedDict, TypeVar, Unpack, cast

from rlref.conformance.subjects.shared.error_bounds import Undetermined
from rlref.conformance.subjects.shared.numbers import Parameter, Value, in_floats, written

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Function = Callable[..., Any]


class Marks(TypedDict, total=False):
    along_with: Mapping["Stage[Any]", Function]  # for the few that replace a second stage too
    is_incidental: bool  # it matters so little that it never heads a report
    keeps_distributions: bool  # so a port with its own generator may have it
    cost: str  # what it is known to do to results


@dataclass(frozen=True, eq=False)
class Alternative:
    """A function that may take a stage's place. Its name is stable, like a clause's id."""

    name: str
    clauses: tuple[str, ...]  # that it breaks: one for each algorithm that has the stage
    advice: str  # with {} where its number goes
    stage: "Stage[Any]"
    function: Function  # if there is a parameter, its value is the first argument
    is_choice: bool
    parameter: Parameter | None = None
    along_with: Mapping["Stage[Any]", Function] = field(default_factory=dict)
    is_incidental: bool = False
    keeps_distributions: bool = False
    cost: str = ""

    @cached_property
    def stages(self) -> frozenset["Stage[Any]"]:
        return frozenset([self.stage, *self.along_with])

    def at(self, value: Value | None = None) -> "Deviation":
        return Deviation(self, value)

    def usual(self) -> list["Deviation"]:
        return (
            [self.at(in_floats(value)) for value in self.parameter.usual]
            if self.parameter
            else [self.at()]
        )


class Deviation(NamedTuple):
    """One way in which code differs from the reference: an alternative, with its number."""

    alternative: Alternative
    value: Value | None = None

    @property
    def picks(self) -> dict["Stage[Any]", Function]:
        alternative = self.alternative
        function = alternative.function
        if self.value is not None:
            function = partial(function, self.value)
        return {alternative.stage: function, **alternative.along_with}

    @property
    def is_choice(self) -> bool:
        parameter = self.alternative.parameter
        is_a_slip = (
            parameter is not None and self.value is not None and parameter.is_a_slip(self.value)
        )
        return self.alternative.is_choice and not is_a_slip

    @property
    def is_allowed(self) -> bool:
        parameter = self.alternative.parameter
        if parameter is None or self.value is None:
            return parameter is None and self.value is None
        return parameter.allows(self.value)

    @property
    def advice(self) -> str:
        return self.alternative.advice.replace(
            "{}", "" if self.value is None else written(self.value)
        )

    def __str__(self) -> str:
        name = self.alternative.name
        return name if self.value is None else f"{name}={written(self.value)}"


class Stage(Generic[F]):
    """One step of an algorithm. A function with the default's signature may take its place:

        @returns.bug("REIN-1", "returns come last step first")
        def returns_reversed(rewards: Vector, gamma: float) -> list[float]: ...

    Reports call that `returns-reversed`. With `bug_of` and `choice_of` the function takes a number
    first, which is fitted to the port.
    """

    def __init__(self, default: F) -> None:
        self.default = default

    def bug(self, clauses: str, advice: str, **marks: Unpack[Marks]) -> Callable[[F], Alternative]:
        return self.decorator(clauses, advice, False, None, marks)

    def choice(
        self, clauses: str, advice: str, **marks: Unpack[Marks]
    ) -> Callable[[F], Alternative]:
        """For a deviation that a careful author makes on purpose."""
        return self.decorator(clauses, advice, True, None, marks)

    def bug_of(
        self, parameter: Parameter, clauses: str, advice: str, **marks: Unpack[Marks]
    ) -> Callable[[Function], Alternative]:
        return self.decorator(clauses, advice, False, parameter, marks)

    def choice_of(
        self, parameter: Parameter, clauses: str, advice: str, **marks: Unpack[Marks]
    ) -> Callable[[Function], Alternative]:
        return self.decorator(clauses, advice, True, parameter, marks)

    def decorator(
        self, clauses: str, advice: str, is_choice: bool, parameter: Parameter | None, marks: Marks
    ) -> Callable[[Function], Alternative]:
        def declare(function: Function) -> Alternative:
            name, broken = function.__name__.replace("_", "-"), tuple(clauses.split())
            return Alternative(name, broken, advice, self, function, is_choice, parameter, **marks)

        return declare

    def set_to(
        self, name: str, parameter: Parameter, clauses: str, advice: str, is_choice: bool = True
    ) -> Alternative:
        """The stage's result is simply another number."""
        broken = tuple(clauses.split())
        return Alternative(
            name, broken, advice, self, lambda value, *_: value, is_choice, parameter
        )


def constant(value: T) -> Stage[Callable[[], T]]:
    return Stage(lambda: value)


def alternatives_in(*modules: ModuleType) -> list[Alternative]:
    members = (member for module in modules for member in vars(module).values())
    return [member for member in members if isinstance(member, Alternative)]


class Model:
    """The algorithms with these deviations, no two of which replace one stage."""

    def __init__(self, *deviations: Deviation) -> None:
        self.deviations = deviations
        self.picks = {stage: pick for each in deviations for stage, pick in each.picks.items()}
        self.key = frozenset(deviations)
        # In whole episodes, which is what a costly answer spends its time on.
        self.steps_played, self.last_step = 0, math.inf
        self.parts: dict[Callable[[Model], Any], Any] = {}

    def __getitem__(self, stage: Stage[F]) -> F:
        return cast(F, self.picks.get(stage, stage.default))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Model({' '.join(map(str, self.deviations))})"

    def also(self, *deviations: Deviation) -> "Model":
        """Each takes the place of any that replaces one of its stages."""
        kept = list(self.deviations)
        for new in deviations:
            stages = new.alternative.stages
            kept = [*(each for each in kept if stages.isdisjoint(each.alternative.stages)), new]
        return Model(*kept)

    def without(self, *deviations: Deviation) -> "Model":
        return Model(*(each for each in self.deviations if each not in deviations))

    def differs_only_in(self, stages: Collection[Stage[Any]]) -> bool:
        return all(stage in stages for stage in self.picks)

    def play(self, n_steps: int) -> None:
        self.steps_played += n_steps
        if self.steps_played > self.last_step:
            raise Undetermined("the run is too long")

    @contextmanager
    def limited_to(self, n_steps: int) -> Iterator[None]:
        self.last_step = self.steps_played + n_steps
        try:
            yield
        finally:
            self.last_step = math.inf

    def part(self, build: Callable[["Model"], T]) -> T:
        """A subject's algorithms, put together from this model's picks once."""
        if build not in self.parts:
            self.parts[build] = build(self)
        return cast(T, self.parts[build])


REFERENCE = Model()
