"""The protocol's lines, to and from values. `spec/guide/protocol.md` defines them."""

import math
import re
import reprlib
from collections.abc import Sequence

from rlref.conformance.subjects.shared.cases import UNSUPPORTED, Answer, Refusal
from rlref.conformance.subjects.shared.fields import Field, Values, fields, spell
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT32, PRECISIONS, Precision
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.port import Declaration

VERSION = 1
HELLO = f"hello {VERSION}"
LONGEST_LINE = 2**24
OWN_GENERATOR = -1
# The two operations of a port that keeps a CartPole's state, and their replies.
ENV_RESET, ENV_STEP = "env_reset", "env_step"
STARTED = fields("x x_dot theta theta_dot")
STEPPED = STARTED + fields("reward terminated:integer truncated:integer")

SPELLINGS = {"true": 1.0, "false": 0.0, "∞": math.inf, "-∞": -math.inf}
# Fortran's 1.0D+00 and Julia's 1.0f0; Julia's Inf32; C's nan(ind); old Microsoft C's 1.#INF.
RESPELLINGS = (
    (r"(?<=[\d.])[df](?=[-+]?\d+$)", "e"),
    (r"(?<=inf|nan)32$", ""),
    (r"(?<=nan)\(\w*\)$", ""),
    (r"1\.#inf0*$", "inf"),
    (r"1\.#(ind|qnan|snan)0*$", "nan"),
)


class Garbled(ValueError):
    """A line that the protocol does not allow."""


def read_number(token: str) -> float:
    text = token.lower().replace("−", "-")
    if text in SPELLINGS:
        return SPELLINGS[text]
    try:
        if "0x" in text:
            return float.fromhex(text)
        for pattern, usual in RESPELLINGS:
            text = re.sub(pattern, usual, text)
        return float(text)
    except (ValueError, OverflowError):
        hint = " (use a decimal point, and spaces between numbers)" if "," in token else ""
        raise Garbled(f"{reprlib.repr(token)} is not a number{hint}") from None


def read_numbers(tokens: Sequence[str]) -> list[float]:
    try:
        return list(map(float, tokens))
    except ValueError:
        return list(map(read_number, tokens))


def write_fields(fields: Sequence[Field], values: Values) -> list[str]:
    tokens = []
    for field in fields:
        value = values[field.name]
        if field.scalar:
            tokens.append(spell(value))
        elif value is None:
            tokens.append(str(OWN_GENERATOR))
        else:
            if field.size is None:
                tokens.append(str(len(value)))
            tokens += map(spell, value)
    return tokens


def read_fields(fields: Sequence[Field], numbers: Sequence[float]) -> Values:
    values: Values = {}
    at = 0
    for field in fields:
        size = field.size
        if size is None and at < len(numbers):
            length, at = numbers[at], at + 1
            if length == OWN_GENERATOR and field.name == "draws":
                values[field.name] = None
                continue
            if length < 0 or not length.is_integer():
                raise Garbled(f"{spell(length)} cannot be the length of {field}")
            size = int(length)
        if size is None or at + size > len(numbers):
            raise Garbled(wrong_count(fields, numbers, f"too few: {field} is cut short"))
        values[field.name] = numbers[at] if field.scalar else tuple(numbers[at : at + size])
        at += size
    if at < len(numbers):
        raise Garbled(wrong_count(fields, numbers, f"{len(numbers) - at} too many"))
    return values


def wrong_count(fields: Sequence[Field], numbers: Sequence[float], how: str) -> str:
    wanted = " ".join(map(str, fields)) or "nothing"
    return f"the number of fields is wrong: got {len(numbers)} for `{wanted}`, which is {how}"


def write_request(operation: Operation, request: Values) -> str:
    return " ".join([operation.name, *write_fields(operation.request, request)])


def read_request(line: str) -> tuple[Operation, Values]:
    name, *tokens = line.split() or [""]
    if name not in OPERATIONS:
        raise Garbled(f"{reprlib.repr(name)} is not an operation")
    operation = OPERATIONS[name]
    request = read_fields(operation.request, read_numbers(tokens))
    for field in operation.request:
        if field.kind == "integer":
            numbers = (request[field.name],) if field.scalar else request[field.name]
            if not all(number.is_integer() for number in numbers):
                raise Garbled(f"{field.name} must be whole")
            request[field.name] = int(numbers[0]) if field.scalar else tuple(map(int, numbers))
    return operation, request


def write_reply(operation: Operation, answer: Answer) -> str:
    if answer is UNSUPPORTED:
        return UNSUPPORTED.reason
    if isinstance(answer, Refusal):
        return " ".join(["error", *answer.reason.split()])
    return " ".join(write_fields(operation.reply, answer))


def read_reply(operation: Operation, line: str, precision: Precision) -> Answer:
    tokens = line.split()
    if tokens[:1] == [UNSUPPORTED.reason]:
        return UNSUPPORTED
    if tokens[:1] == ["error"]:
        return Refusal(" ".join(tokens[1:])[:300])
    numbers = read_numbers(tokens)
    if precision is FLOAT32 or operation.reply[0].kind == "float32":
        numbers = list(map(widen, numbers))
    return read_fields(operation.reply, numbers)


def read_shown(shown: Sequence[Field], line: str, precision: Precision) -> list[float]:
    """The reply to `env_reset` or `env_step`."""
    numbers = read_numbers(line.split())
    read_fields(shown, numbers)
    return list(map(widen, numbers)) if precision is FLOAT32 else numbers


def widen(number: float) -> float:
    """Short text for a float32, such as 0.1, means that float32 and not the nearest float64."""
    is_short = abs(number) < 3.4028236e38 and float(f"{number:.9g}") == number
    return FLOAT32.round(number) if is_short else number


def write_declaration(declaration: Declaration) -> str:
    exact, own = declaration.exact, declaration.own
    words = ["rlref", str(VERSION), declaration.precision.name]
    if declaration.is_stateful:
        words += [ENV_RESET, ENV_STEP]
    for source, names in ("tape", exact - own), ("both", exact & own), ("own", own - exact):
        if names:
            words += [source, *(name for name in OPERATIONS if name in names)]
    return " ".join(words)


def read_declaration(line: str) -> Declaration:
    words = line.split()
    if len(words) < 3 or words[0] != "rlref":
        raise Garbled(f"the reply to `hello` must be `rlref {VERSION} PRECISION OPERATION...`")
    if words[1] != str(VERSION):
        raise Garbled(f"the port speaks version {reprlib.repr(words[1])}; rlref speaks {VERSION}")
    if words[2] not in PRECISIONS:
        raise Garbled(f"the precision must be float64 or float32, not {reprlib.repr(words[2])}")
    source, exact, own = "tape", set(), set()
    for word in words[3:]:
        if word in ("tape", "own", "both"):
            source = word
        elif word in (ENV_RESET, ENV_STEP, "seed"):
            continue
        elif word not in OPERATIONS:
            raise Garbled(f"the port declares {reprlib.repr(word)}, which is not an operation")
        else:
            if source != "own" or not OPERATIONS[word].random:
                exact.add(word)
            if source != "tape" and OPERATIONS[word].random:
                own.add(word)
    is_stateful = ENV_STEP in words
    if is_stateful != (ENV_RESET in words):
        raise Garbled(f"{ENV_RESET} and {ENV_STEP} must be declared together")
    if not (exact or own or is_stateful):
        raise Garbled("the port declares no operation")
    takes_a_seed = not {"seed", "own", "both"}.isdisjoint(words)
    precision = PRECISIONS[words[2]]
    return Declaration(precision, frozenset(exact), frozenset(own), is_stateful, takes_a_seed)
