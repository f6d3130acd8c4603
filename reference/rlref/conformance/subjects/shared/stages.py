"""Stages, the deviations that replace them, and models, which pick one function for each stage."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any, Generic, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Deviation:
    """One way in which code differs from the reference."""

    name: str
    clause: str
    advice: str
    picks: Mapping["Stage[Any]", Callable[..., Any]]
    is_choice: bool = False  # legitimate elsewhere, though it does not conform


class Stage(Generic[F]):
    """One step of an algorithm. A function with the default's signature may take its place:

        @returns.bug("REIN-1", "returns come last step first")
        def returns_reversed(rewards: Vector, gamma: float) -> list[float]: ...

    Reports call that deviation `returns-reversed`, and show its advice.
    """

    def __init__(self, default: F) -> None:
        self.default = default

    def bug(self, clause: str, advice: str) -> Callable[[F], Deviation]:
        return partial(self.deviation, clause, advice, False)

    def choice(self, clause: str, advice: str) -> Callable[[F], Deviation]:
        """For a deviation that a careful author makes on purpose."""
        return partial(self.deviation, clause, advice, True)

    def deviation(self, clause: str, advice: str, is_choice: bool, function: F) -> Deviation:
        name = function.__name__.replace("_", "-")
        return Deviation(name, clause, advice, {self: function}, is_choice)


def constant(value: T) -> Stage[Callable[[], T]]:
    return Stage(lambda: value)


def deviations_in(*modules: ModuleType) -> list[Deviation]:
    members = (member for module in modules for member in vars(module).values())
    return [member for member in members if isinstance(member, Deviation)]


class Model:
    """The algorithms with these deviations. Of two that replace one stage, the later counts."""

    def __init__(self, *deviations: Deviation) -> None:
        self.deviations = deviations
        self.picks = {stage: pick for each in deviations for stage, pick in each.picks.items()}
        self.parts: dict[Callable[[Model], Any], Any] = {}

    def __getitem__(self, stage: Stage[F]) -> F:
        return cast(F, self.picks.get(stage, stage.default))

    def also(self, deviation: Deviation) -> "Model":
        return Model(*self.deviations, deviation)

    def part(self, build: Callable[["Model"], T]) -> T:
        """A subject's algorithms, put together from this model's picks once."""
        if build not in self.parts:
            self.parts[build] = build(self)
        return cast(T, self.parts[build])


REFERENCE = Model()
