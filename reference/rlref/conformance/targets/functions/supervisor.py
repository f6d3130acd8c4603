"""A port whose crashes and hangs are written down, so that the check can go on."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from rlref.conformance.subjects.shared.cases import Answer, is_unsupported
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.errors import Breakage, PortBroke
from rlref.conformance.targets.functions.port import Port


class Supervisor:
    """An operation that has broken the port is not asked again, so answers may be missing."""

    def __init__(self, port: Port) -> None:
        self.port, self.precision = port, port.declaration.precision
        self.declaration, self.introduction = port.declaration, port.introduction
        self.shows_precisions = port.introduction.shows_precisions
        self.known_precisions: dict[str, str] = {}
        self.unsupported = Counter[str]()
        self.can_be_watched = port.can_be_watched
        self.breakages: list[Breakage] = []
        self.broken: set[str] = set()
        self.cannot_take: set[str] = set()
        self.is_beyond_restarting = False

    def ask(
        self,
        operation: Operation,
        requests: Sequence[Values],
        *,
        seed: int | None = None,
        patience: int = 1,
    ) -> list[Answer]:
        """The answers to as many of the requests as the port lived through."""
        if self.is_beyond_restarting:
            self.broken.add(operation.name)
        if operation.name in self.broken or not requests:
            return []
        try:
            if seed is not None:
                self.port.seed(seed % 2**31)
            answers = self.port.ask(operation, requests, patience)
        except PortBroke as error:
            self.broken.add(operation.name)
            self.is_beyond_restarting = error.request.startswith(("hello ", "load "))
            self.breakages.append(error.breakage)
            answers = error.answers
        self.unsupported[operation.name] += sum(map(is_unsupported, answers))
        return answers

    def precisions(self) -> dict[str, str]:
        """They are kept here, since a port that is started again has forgotten them."""
        if not self.is_beyond_restarting:
            with suppress(PortBroke):  # the next request will say so
                self.known_precisions = self.port.precisions() | self.known_precisions
        return self.known_precisions

    def try_out(self, operation: Operation, request: Values) -> Answer | None:
        """The answer to a request that a correct port may be unable to take, or None."""
        if operation.name in self.broken | self.cannot_take or self.is_beyond_restarting:
            return None
        try:
            return self.port.ask(operation, [request])[0]
        except PortBroke:
            self.cannot_take.add(operation.name)  # each restart would cost as much again
            return None

    def finish(self) -> str:
        """Let the port go. Returns a remark on how it went, if there is one to make."""
        try:
            return self.port.finish()
        except PortBroke as error:
            self.breakages.append(error.breakage)
            return ""
