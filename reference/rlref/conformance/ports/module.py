"""A port that is a Python object with the reference's function names on it."""

import inspect
import random
import reprlib
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlref.conformance.clauses import PACKAGE
from rlref.conformance.errors import PortBroke, UsageError
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.operations.fields import Field, Values
from rlref.conformance.operations.operation import Function, Operation
from rlref.conformance.operations.precision import PRECISIONS
from rlref.conformance.ports.port import Answer, Declaration, Refusal
from rlref.conformance.ports.tapes import LoopingTape
from rlref.conformance.ports.wire import write_request
from rlref.conformance.reference import REFERENCE
from rlref.core.randomness import Draws

NO_DEFAULT = inspect.Parameter.empty


class Adapted:
    """A port's function, called with the reference's arguments whatever it has named them."""

    def __init__(self, name: str, function: Function) -> None:
        ours = inspect.signature(getattr(REFERENCE, name)).parameters
        try:
            theirs = inspect.signature(function).parameters
        except ValueError:  # compiled functions may not tell
            theirs = ours
        self.function = function
        self.required = [key for key, parameter in ours.items() if parameter.default is NO_DEFAULT]
        self.names = {key: key for key in ours} | {
            key: other
            for key, (other, parameter) in zip(ours, theirs.items(), strict=False)
            if key not in theirs
            and other not in ours
            and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        }
        # An argument equal to its default is left out, so that the port's defaults are judged too.
        self.defaults = {
            key: ours[key].default
            for key, other in self.names.items()
            if key not in self.required and other in theirs
            if theirs[other].default is not NO_DEFAULT
        }
        self.wrong_defaults = [
            f"the default of {self.names[key]} is {actual!r}; it must be {default!r}"
            for key, default in self.defaults.items()
            if isinstance(actual := theirs[self.names[key]].default, int | float)
            and default not in (None, actual)
        ]
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in theirs.values())
        self.takes_rng = takes_any or self.names.get("rng") in theirs

    def __call__(self, **arguments: Any) -> Any:
        first = [arguments.pop(key) for key in self.required]
        rest = {
            self.names[key]: value
            for key, value in arguments.items()
            if key not in self.defaults or value != self.defaults[key]
        }
        return self.function(*first, **rest)


def read_result(operation: Operation, result: Any, used: int) -> Values:
    values = [*operation.unpack(result), *[used] * operation.random]
    return {f.name: as_numbers(f, value) for f, value in zip(operation.reply, values, strict=True)}


def as_numbers(field: Field, value: Any) -> float | tuple[float, ...]:
    if field.scalar and isinstance(value, float | int):
        return float(value)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or field.size not in (None, array.size):
        raise ValueError(field.name)
    numbers = tuple(array.astype(float, copy=False).ravel().tolist())
    return numbers[0] if field.scalar else numbers


def describe(error: BaseException) -> tuple[str, str]:
    """An exception in one line, and its traceback without rlref's own frames."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((str(PACKAGE), "<frozen"))
    ]
    summary = " ".join(f"{type(error).__name__}: {error}".split())[:500]
    return summary, "".join(traceback.format_list(frames))


class ModulePort:
    """Functions that take `rng` get a tape. Those that do not are judged statistically."""

    def __init__(
        self,
        module: object,
        tape: Callable[[Sequence[float]], Any] = LoopingTape,
        own_generator: Callable[[int], Draws] | None = None,
    ) -> None:
        found = {name: getattr(module, name, None) for name in OPERATIONS}
        self.functions = {name: Adapted(name, f) for name, f in found.items() if callable(f)}
        if not self.functions:
            raise UsageError(f"the port has none of these functions: {', '.join(OPERATIONS)}")
        precision = getattr(module, "RLREF_PRECISION", "float64")
        if precision not in list(PRECISIONS):
            raise PortBroke(f"RLREF_PRECISION must be float64 or float32, not {precision!r}")
        drawing = {name for name in self.functions if OPERATIONS[name].random}
        untaped = {name for name in drawing if not self.functions[name].takes_rng}
        exact, own = self.functions.keys() - untaped, drawing if own_generator else untaped
        self.declaration = Declaration(PRECISIONS[precision], frozenset(exact), frozenset(own))
        self.tape, self.own_generator = tape, own_generator
        self.generator = own_generator(0) if own_generator else None

    def seed(self, seed: int) -> None:
        if self.own_generator:
            self.generator = self.own_generator(seed)
        else:  # a function with no `rng` has only the global generators to draw from
            random.seed(seed)
            np.random.seed(seed)

    def ask(self, operation: Operation, requests: Sequence[Values]) -> list[Answer]:
        with np.errstate(all="ignore"):
            return [self.answer(operation, request) for request in requests]

    def answer(self, operation: Operation, request: Values) -> Answer:
        given, function = dict(request), self.functions[operation.name]
        draws, rng = given.pop("draws", None), self.generator
        if function.wrong_defaults:
            return Refusal("; ".join(function.wrong_defaults))
        try:
            arguments = operation.arguments(given)
            if draws is not None:
                rng = self.tape(draws)
            if operation.random and function.takes_rng:
                arguments["rng"] = rng
            result = operation.call(function, arguments)
        except (ArithmeticError, ValueError) as error:  # wrong about this input, but not broken
            return Refusal(describe(error)[0])
        except (Exception, SystemExit) as error:
            summary, frames = describe(error)
            asked = write_request(operation, request)
            raise PortBroke(f"{operation.name} raised {summary}", asked, frames) from error
        try:
            return read_result(operation, result, getattr(rng, "used", 0))
        except (AttributeError, TypeError, ValueError):
            wanted = " ".join(str(field) for field in operation.reply if field.name != "used")
            what = f"{operation.name} returned {reprlib.repr(result)}, which is not `{wanted}`"
            raise PortBroke(what, write_request(operation, request)) from None
