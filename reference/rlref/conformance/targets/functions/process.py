"""A port that is a process speaking the protocol. After it breaks, it is started again."""

import reprlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from rlref.conformance.subjects.shared.cases import Answer
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.channel import Channel, Died, Hung, describe_exit
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.functions import wire
from rlref.conformance.targets.functions.port import Introduction

T = TypeVar("T")
quoted = reprlib.Repr()
quoted.maxstring = 120


class ProcessPort:
    can_be_watched = False
    introduction = Introduction()

    def __init__(self, start: Callable[[], Channel], timeout: float) -> None:
        self.start, self.timeout = start, timeout
        self.connect()

    def connect(self) -> None:
        self.channel = self.start()
        try:
            self.channel.send([wire.HELLO])
            self.declaration = self.hear(wire.HELLO, wire.read_declaration, self.timeout)
        except Hung as error:
            advice = error.advice or "it may still be starting; raise --timeout"
            raise Hung(error.waited, advice, error.request, error.log) from None
        except BaseException:
            self.channel.close()
            raise

    def hear(self, request: str, read: Callable[[str], T], timeout: float) -> T:
        line = self.channel.receive(request, timeout)
        try:
            return read(line)
        except wire.Garbled as error:
            if line.split() == request.split():
                self.channel.fail("the port echoed the request in place of a reply", request)
            self.channel.fail(f"the port replied {quoted.repr(line.strip())}: {error}", request)

    def exchange(self, requests: list[str], read: Callable[[str], T], patience: int = 1) -> list[T]:
        if self.channel.closed:
            self.connect()
        # Sending ahead saves a round trip for each request.
        self.channel.send([*requests, wire.HELLO])
        replies: list[Any] = []
        try:
            for request in requests:
                replies.append(self.hear(request, read, patience * self.timeout))
            self.require_in_step(requests[-1])
        except PortBroke as error:
            if self.was_in_step(error):
                error.answers = replies
            if isinstance(error, Died):
                # It may have died just after a reply, or while it was reading ahead.
                error.request = self.killer(requests[max(len(replies) - 1, 0) :], error.request)
            raise
        return replies

    def ask_one(self, request: str, read: Callable[[str], T]) -> T:
        """For a port with a state, which cannot be started again to see what killed it."""
        self.channel.send([request])
        return self.hear(request, read, self.timeout)

    def was_in_step(self, error: PortBroke) -> bool:
        """Whether the replies before this error can be trusted to belong to their requests."""
        return isinstance(error, Died | Hung)

    def require_in_step(self, last_request: str) -> None:
        """Answers are worthless if the port has sent a line that nothing asked for."""
        line = self.channel.receive(last_request, self.timeout)
        if line.split()[:1] != ["rlref"]:
            extra = quoted.repr(line.strip())
            self.channel.fail(
                f"the port sent more lines than it got requests, such as {extra}", last_request
            )

    def killer(self, suspects: list[str], presumed: str) -> str:
        """The request that kills the port all by itself, or else the presumed one."""
        found = self.first_fatal(suspects)
        if found is not None and found != presumed and self.first_fatal([found]) is not None:
            return found
        return presumed

    def first_fatal(self, requests: list[str]) -> str | None:
        """Start the port afresh, and send it these one at a time until it dies."""
        with suppress(PortBroke):
            self.connect()
            with self.channel:
                for request in requests:
                    try:
                        self.channel.send([request, wire.HELLO])
                        self.channel.receive(request, self.timeout)
                        self.require_in_step(request)
                    except Died:
                        return request
        return None

    def ask(
        self, operation: Operation, requests: Sequence[Values], patience: int = 1
    ) -> list[Answer]:
        def read(line: str) -> Answer:
            return wire.read_reply(operation, line, self.declaration.precision)

        lines = [wire.write_request(operation, request) for request in requests]
        return self.exchange(lines, read, patience)

    def seed(self, seed: int) -> None:
        def read(line: str) -> None:
            if line.split() != ["ok"]:
                raise wire.Garbled("the reply to `seed` must be `ok`")

        self.exchange([f"seed {seed}"], read)

    def precisions(self) -> dict[str, str]:
        return {}

    def finish(self) -> str:
        """Let the port exit by itself. Returns a remark if it did so badly; raises if it aborts."""
        if self.channel.closed:
            return ""
        status = self.channel.finish(self.timeout)
        if status is None:
            return f"the port was still running {self.timeout:g} s after its input ended"
        if status == 0:
            return ""
        what = f"the port {describe_exit(status)} after its input ended"
        if status < 0 or status > 128:  # a shell passes a signal on as 128 and its number
            raise PortBroke(what, log=self.channel.log_text())
        return ": ".join([what, *self.channel.log_text().strip().splitlines()[-1:]])

    def close(self) -> None:
        self.channel.close()
