"""The two ways in which a check ends without a verdict on the port's answers."""

from typing import Any

from msgspec import Struct


class UsageError(ValueError):
    """The request itself is wrong: exit status 2."""


class PortBroke(Exception):
    """The port would not load, crashed, hung or talked nonsense: exit status 3."""

    def __init__(self, what: str, request: str = "", log: str = "") -> None:
        super().__init__(what)
        self.what, self.request, self.log = what, request, log
        self.answers: list[Any] = []  # to the requests of the same batch before this one

    @property
    def breakage(self) -> "Breakage":
        return Breakage(self.what, self.request, self.log)


class Breakage(Struct, frozen=True):
    what: str
    last_request: str
    log: str
