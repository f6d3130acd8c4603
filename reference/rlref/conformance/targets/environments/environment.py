"""The one interface through which every kind of environment is driven."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rlref.conformance.targets.environments.calls import Calls, Monitor
from rlref.conformance.targets.environments.traits import class_name
from rlref.conformance.targets.errors import UsageError
from rlref.core.cartpole import START_RANGE
from rlref.core.notation import Action

MOST_LANES = 4096
# The clauses that mean nothing to an interface with no seed, or with no arrays.
OF_SEEDS, OF_ARRAYS = frozenset({"ENV-4", "ENV-7", "ENV-8"}), frozenset({"ENV-5", "ENV-6"})

# For each lane: the observation's four numbers, the reward, terminated and truncated. It is an
# array for a vector environment, and a list for a scalar one, which NumPy would slow down.
Table = Any
Starts = dict[int, list[float]]  # the first observation of a new episode, by lane


class Stepped(NamedTuple):
    table: Table  # what each lane reached, or its start if this step only reset it
    starts: Starts  # of the lanes whose episode has ended, and which have already begun another


class Environment(ABC):
    """A user's object, behind the adapter for its library's conventions.

    When a lane's episode has ended and `step` gave no start for it, a vector environment resets
    that lane on its next step, and a scalar one is reset by the driver. A start that is shown in
    place of the last observation needs no care here: the driver recognises it.

    Make each call into the object between `calls.begin` and `calls.end`: only then is its crash
    blamed on it, and its hang timed. Every adapter's file is imported for every check, so none may
    import its library at the top.
    """

    # Set for an adapter that goes by common method names, and so must yield to one that knows more.
    is_general: ClassVar[bool] = False

    def __init__(self, env: Any, monitor: Monitor) -> None:
        self.env, self.calls = env, Calls(monitor)
        self.is_vector, self.num_envs = False, 1
        self.cannot_show = frozenset[str]()

    @staticmethod
    @abstractmethod
    def recognises(env: Any) -> bool: ...

    @abstractmethod
    def reset(self, seed: int | None) -> Table:
        """Start every lane afresh. The reward and the flags are 0."""

    @abstractmethod
    def step(self, actions: Sequence[Action]) -> Stepped: ...

    @abstractmethod
    def convention(self) -> str:
        """Whose interface this is, for the report."""

    def judged_class(self) -> str:
        return class_name(self.env)

    def description(self) -> str:
        return f"the class is {self.judged_class()}"


def could_be_a_start(observations: Any) -> Any:
    return np.abs(observations).max(axis=-1) <= START_RANGE * (1 + 1e-6)


def checked_lanes(num_envs: int) -> int:
    if not 1 <= num_envs <= MOST_LANES:
        raise UsageError(f"num_envs must be from 1 to {MOST_LANES}, not {num_envs}")
    return num_envs
