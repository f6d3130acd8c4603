"""A port that is a process speaking the protocol."""

import reprlib
from collections.abc import Callable, Sequence
from typing import TypeVar

from rlref.conformance.operations.fields import Values
from rlref.conformance.operations.operation import Operation
from rlref.conformance.ports import wire
from rlref.conformance.ports.channel import Channel
from rlref.conformance.ports.port import Answer

T = TypeVar("T")
FLUSH = "; does it flush its output after every reply?"
quoted = reprlib.Repr()
quoted.maxstring = 120


class ProcessPort:
    def __init__(self, channel: Channel, timeout: float, advice: str = FLUSH) -> None:
        self.channel, self.timeout, self.advice = channel, timeout, advice
        self.last_request = wire.HELLO
        (self.declaration,) = self.exchange([wire.HELLO], wire.read_declaration)

    def exchange(self, requests: Sequence[str], read: Callable[[str], T]) -> list[T]:
        # Sending ahead saves a round trip for each request.
        self.channel.send(requests)
        replies = []
        for self.last_request in requests:
            line = self.channel.receive(self.last_request, self.timeout, self.advice)
            try:
                replies.append(read(line))
            except wire.Garbled as error:
                self.channel.fail(self.nonsense(line, error), self.last_request)
        return replies

    def nonsense(self, line: str, error: wire.Garbled) -> str:
        if line.split() == self.last_request.split():
            return "the port echoed the request in place of a reply"
        if line.startswith("broke "):  # our own host, passing on what its Python port did
            return line.removeprefix("broke ").partition("\t")[0][:600]
        return f"the port replied {quoted.repr(line.strip())}: {error}"

    def ask(self, operation: Operation, requests: Sequence[Values]) -> list[Answer]:
        precision = self.declaration.precision
        lines = [wire.write_request(operation, request) for request in requests]
        answers = self.exchange(lines, lambda line: wire.read_reply(operation, line, precision))
        self.require_in_step()
        return answers

    def require_in_step(self) -> None:
        """Answers are worthless if the port has sent a line that nothing asked for."""
        last = self.last_request
        self.channel.send([wire.HELLO])
        line = self.channel.receive(wire.HELLO, self.timeout, self.advice)
        if line.split()[:1] != ["rlref"]:
            extra = quoted.repr(line.strip())
            self.channel.fail(
                f"the port sent more lines than it got requests, such as {extra}", last
            )

    def seed(self, seed: int) -> None:
        def read(line: str) -> None:
            if line.split() != ["ok"]:
                raise wire.Garbled("the reply to `seed` must be `ok`")

        self.exchange([f"seed {seed}"], read)
