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


class Port(Protocol):
    declaration: Declaration
    can_be_watched: bool  # whether a request's `draws` may be a loan
    other_names: Sequence[str]  # of a Python port's functions that are no operation

    def ask(
        self, operation: Operation, requests: Sequence[Values], patience: int = 1
    ) -> list[Answer]:
        """A request whose `draws` is None is for the port's own generator.

        Each reply may take `patience` times the time limit.
        """

    def seed(self, seed: int) -> None: ...

    def finish(self) -> str: ...

    def close(self) -> None: ...
