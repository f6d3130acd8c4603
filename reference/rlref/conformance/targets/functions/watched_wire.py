"""A watched request, whose `draws` is a loan, and what its answer tells besides.

These lines pass only between the gate and its own worker for Python code.
"""

from typing import Any

from rlref.conformance.subjects.shared.cases import UNSUPPORTED, Answer, Refusal
from rlref.conformance.subjects.shared.fields import Values, fields
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.targets.functions import wire
from rlref.conformance.targets.watching.watch import Loan, Watch

WORD = "watch"
LOAN = fields(" ".join(f"{name}[]" for name in Loan._fields))
SEEN = fields("taken[3] is_taped episode_sizes[] steps[]")


def is_watched(request: Values) -> bool:
    return isinstance(request.get("draws"), Loan)


def what_was_seen(watch: Watch, is_taped: bool) -> Values:
    return {
        "taken": (watch.uniforms.used, watch.normals.used, watch.starts.used),
        "is_taped": float(is_taped),
        "episode_sizes": tuple(len(steps) for steps in watch.episodes),
        "steps": tuple(number for steps in watch.episodes for number in steps),
    }


def unwatched(request: Values) -> Values:
    """The request as a user could send it: for the port's own generator."""
    return request | {"draws": None} if is_watched(request) else request


def write_watched_request(operation: Operation, request: Values) -> str:
    loan = wire.write_fields(LOAN, request["draws"]._asdict())
    return " ".join([WORD, *loan, "|", wire.write_request(operation, unwatched(request))])


def read_watched_request(line: str) -> tuple[Operation, Values]:
    loan, _, plain = line.removeprefix(WORD).partition("|")
    operation, request = wire.read_request(plain)
    lists: dict[str, Any] = wire.read_fields(LOAN, wire.read_numbers(loan.split()))
    return operation, request | {"draws": Loan(**lists)}


def write_watched_reply(operation: Operation, answer: Answer) -> str:
    if isinstance(answer, Refusal):
        return wire.write_reply(operation, answer)
    return " ".join(wire.write_fields(operation.reply + SEEN, answer))


def read_watched_reply(operation: Operation, line: str) -> Answer:
    if line.startswith(("error", UNSUPPORTED.reason)):
        return wire.read_reply(operation, line, FLOAT64)
    return wire.read_fields(operation.reply + SEEN, wire.read_numbers(line.split()))
