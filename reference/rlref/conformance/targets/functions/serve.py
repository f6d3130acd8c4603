"""The port's side of the protocol, for a port that is written in Python."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import numpy as np

from rlref import public
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.functions import wire
from rlref.conformance.targets.functions.model_port import ModelPort
from rlref.conformance.targets.functions.module import ModulePort
from rlref.conformance.targets.functions.port import Port
from rlref.conformance.targets.functions.serve_environment import ServedEnvironment
from rlref.conformance.targets.functions.serve_limits import require_modest, require_short
from rlref.public.randomness import Tape


def reference_port() -> ModulePort:
    """The public functions themselves, which refuse a bad argument by name."""
    return ModulePort(public, Tape, np.random.default_rng)


class VettedModelPort(ModelPort):
    """A model takes its arguments on trust, so it answers only what the reference does."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.reference = reference_port()

    def answer(self, operation: Operation, request: Values) -> Answer:
        (ours,) = self.reference.ask(operation, [request])
        return ours if isinstance(ours, Refusal) else super().answer(operation, request)


def reply_to(port: Port, line: str, environment: ServedEnvironment | None = None) -> str:
    try:
        match line.split(maxsplit=2):
            case ["hello", *_]:
                is_stateful = environment is not None
                return wire.write_declaration(replace(port.declaration, is_stateful=is_stateful))
            case [wire.ENV_RESET | wire.ENV_STEP as name, *rest] if environment:
                return environment.reply(name, wire.read_numbers(rest))
            case ["seed", *rest]:
                seed = wire.read_numbers(rest)
                if len(seed) != 1 or not (0 <= seed[0] < 2**31 and seed[0].is_integer()):
                    raise wire.Garbled("seed must be one whole number from 0 to 2147483647")
                port.seed(int(seed[0]))
                if environment:
                    environment.seed(int(seed[0]))
                return "ok"
        require_short(line)
        operation, request = wire.read_request(line)
        require_modest(request)
        return wire.write_reply(operation, port.ask(operation, [request])[0])
    except wire.Garbled as error:
        return f"error {error}"


def serve(
    port: Port, requests: BinaryIO, replies: BinaryIO, environment: ServedEnvironment | None = None
) -> None:
    """Answer every line until the input ends. A bad request gets an `error` reply."""
    answer_lines(partial(reply_to, port, environment=environment), requests, replies)


def answer_lines(reply: Callable[[str], str], requests: BinaryIO, replies: BinaryIO) -> None:
    while line := requests.readline(wire.LONGEST_LINE):
        if len(line) == wire.LONGEST_LINE:
            raise PortBroke(f"a request must be shorter than {wire.LONGEST_LINE} bytes")
        replies.write(reply(line.decode("utf-8-sig", "replace")).encode() + b"\n")
        replies.flush()
