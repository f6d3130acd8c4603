"""A Python port in a child process, where it speaks the protocol like any other."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import BinaryIO, TypeVar

import msgspec

from rlref.conformance.subjects.shared.cases import Answer
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.channel import Channel
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.functions.finding import Uses
from rlref.conformance.targets.functions.module import ModulePort
from rlref.conformance.targets.functions.port import Introduction
from rlref.conformance.targets.functions.process import ProcessPort
from rlref.conformance.targets.functions.serve import answer_lines, reply_to
from rlref.conformance.targets.functions.watched_wire import (
    WORD,
    is_watched,
    read_watched_reply,
    read_watched_request,
    write_watched_reply,
    write_watched_request,
)
from rlref.conformance.targets.sources.loading import load_module
from rlref.conformance.targets.worker import Say, hear, raise_if_trouble, start_worker

T = TypeVar("T")
PRECISIONS = "precisions"


def as_line(value: object) -> str:
    return msgspec.json.encode(value).decode()


class WorkerPort(ProcessPort):
    can_be_watched = True

    def __init__(self, name: str, uses: Uses, timeout: float) -> None:
        def start() -> Channel:
            channel = start_worker(serve_module, [name, as_line(uses)], timeout)
            said = hear(channel, f"load {name}", timeout)
            self.introduction = msgspec.json.decode(said, type=Introduction)
            return channel

        super().__init__(start, timeout)

    def ask(
        self, operation: Operation, requests: Sequence[Values], patience: int = 1
    ) -> list[Answer]:
        if not is_watched(requests[0]):
            return super().ask(operation, requests, patience)
        lines = [write_watched_request(operation, request) for request in requests]
        try:
            return self.exchange(lines, partial(read_watched_reply, operation), patience)
        except PortBroke as error:
            error.request = error.request.rpartition("| ")[2]
            raise

    def precisions(self) -> dict[str, str]:
        if self.channel.closed:
            return {}
        (line,) = self.exchange([PRECISIONS], str)
        return msgspec.json.decode(line, type=dict[str, str])

    def hear(self, request: str, read: Callable[[str], T], timeout: float) -> T:
        line = self.channel.receive(request, timeout)
        raise_if_trouble(self.channel, line, request)
        return read(line)

    def was_in_step(self, error: PortBroke) -> bool:
        return True  # the replies are written by our own code

    def killer(self, suspects: list[str], presumed: str) -> str:
        return presumed  # our own code answers each request before it reads the next


def serve_module(arguments: list[str], requests: BinaryIO, replies: BinaryIO, say: Say) -> None:
    uses = msgspec.json.decode(arguments[1], type=Uses)
    loaded = load_module(arguments[0], uses.wanted)
    port = ModulePort(loaded.module, uses=uses, source=loaded)
    say("ready")
    say(as_line(port.introduction))

    def reply(line: str) -> str:
        if line.strip() == PRECISIONS:
            return as_line(port.precisions())
        if not line.startswith(WORD):
            return reply_to(port, line)
        operation, request = read_watched_request(line)
        return write_watched_reply(operation, port.ask(operation, [request])[0])

    answer_lines(reply, requests, replies)
