"""What the checks need of a port, wherever it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from rlref.conformance.subjects.shared.cases import Answer
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import Precision


@dataclass(frozen=True)
class Declaration:
    precision: Precision
    exact: frozenset[str]  # operations that need no draws, or take them from the request
    own: frozenset[str]  # operations that can use the port's own generator
    is_stateful: bool = False  # it offers `env_reset` and `env_step`
    takes_a_seed: bool = False


@dataclass(frozen=True)
class Introduction:
    """What else is known of a Python port."""

    other_names: Sequence[str] = ()  # of its functions that are no operation
    notes: Sequence[str] = ()  # on how it was loaded
    shows_precisions: bool = False  # it has declared none, so each function's results tell


class Port(Protocol):
    declaration: Declaration
    can_be_watched: bool  # whether a request's `draws` may be a loan
    introduction: Introduction

    def ask(
        self, operation: Operation, requests: Sequence[Values], patience: int = 1
    ) -> list[Answer]:
        """A request whose `draws` is None is for the port's own generator.

        Each reply may take `patience` times the time limit.
        """

    def seed(self, seed: int) -> None: ...

    def precisions(self) -> dict[str, str]:
        """Of each operation whose results have told one."""

    def finish(self) -> str: ...

    def close(self) -> None: ...
