"""A port that is a Python object with the reference's function names on it."""

import inspect
import random
import reprlib
import traceback
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rlref import public
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.clauses import PACKAGE
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT32, PRECISIONS
from rlref.conformance.subjects.shared.stages import Function
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.errors import PortBroke, UsageError
from rlref.conformance.targets.functions.port import Declaration
from rlref.conformance.targets.functions.watched_wire import is_watched, unwatched, what_was_seen
from rlref.conformance.targets.functions.wire import write_request
from rlref.conformance.targets.watching.generators import LentGenerator, LoopingTape
from rlref.conformance.targets.watching.watch import Watch, running
from rlref.core.randomness import Draws

NO_DEFAULT = inspect.Parameter.empty


class Adapted:
    """A port's function, called with the reference's arguments whatever it has named them."""

    def __init__(self, name: str, function: Function) -> None:
        ours = inspect.signature(getattr(public, name)).parameters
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
        self.names_rng = self.names.get("rng") in theirs
        self.takes_rng = self.names_rng or takes_any

    def __call__(self, **arguments: Any) -> Any:
        first = [arguments.pop(key) for key in self.required]
        rest = {
            self.names[key]: value
            for key, value in arguments.items()
            if key not in self.defaults or value != self.defaults[key]
        }
        return self.function(*first, **rest)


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
    """A function that takes `rng` can be given a tape. Any that draws can be watched."""

    can_be_watched = True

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
        self.other_names: Sequence[str] = [name for name in dir(module) if name not in OPERATIONS]
        self.tape, self.own_generator = tape, own_generator
        self.generator = (own_generator or np.random.default_rng)(0)
        self.callers_states: tuple[Any, Any] | None = None

    def seed(self, seed: int) -> None:
        self.generator = (self.own_generator or np.random.default_rng)(seed)
        if not self.own_generator:
            if self.callers_states is None:
                self.callers_states = random.getstate(), np.random.get_state(legacy=False)
            random.seed(seed)
            np.random.seed(seed)

    def finish(self) -> str:
        return ""

    def close(self) -> None:
        if self.callers_states is not None:
            random.setstate(self.callers_states[0])
            np.random.set_state(self.callers_states[1])
            self.callers_states = None

    def ask(
        self, operation: Operation, requests: Sequence[Values], patience: int = 1
    ) -> list[Answer]:
        answers: list[Answer] = []
        with np.errstate(all="ignore"):
            for request in requests:
                answer = self.watched_answer if is_watched(request) else self.plain_answer
                try:
                    answers.append(answer(operation, request))
                except PortBroke as error:
                    error.answers = answers
                    raise
        return answers

    def plain_answer(self, operation: Operation, request: Values) -> Answer:
        draws = request.get("draws")
        try:
            rng = self.generator if draws is None else self.tape(draws)
        except ValueError as error:
            return Refusal(describe(error)[0])
        return self.answer(operation, request, rng)

    @cached_property
    def namespaces(self) -> list[dict[str, Any]]:
        from rlref.conformance.targets.watching.patches import namespaces_of

        return namespaces_of(adapted.function for adapted in self.functions.values())

    def watched_answer(self, operation: Operation, request: Values) -> Answer:
        from rlref.conformance.targets.watching.patches import patched

        bits = np.random.PCG64(int(self.generator.random() * 2**53))
        fresh = np.random.Generator(bits.jumped())
        watch = Watch(request["draws"], self.declaration.precision is FLOAT32, fresh)
        watch.rng, untouched = LentGenerator(bits), bits.state
        with patched(self.namespaces), running(watch):
            answer = self.answer(operation, unwatched(request), watch.rng)
        if isinstance(answer, Refusal):
            return answer
        is_given_rng = self.functions[operation.name].names_rng or watch.read_the_rng
        is_taped = is_given_rng and not watch.drew_otherwise and bits.state == untouched
        return answer | what_was_seen(watch, is_taped)

    def answer(self, operation: Operation, request: Values, rng: Any) -> Answer:
        function = self.functions[operation.name]
        if function.wrong_defaults:
            return Refusal("; ".join(function.wrong_defaults))
        try:
            arguments = operation.arguments({k: v for k, v in request.items() if k != "draws"})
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
            return operation.read(result, getattr(rng, "used", 0))
        except (AttributeError, TypeError, ValueError, OverflowError):
            wanted = " ".join(str(field) for field in operation.reply if field.name != "used")
            what = f"{operation.name} returned {reprlib.repr(result)}, which is not `{wanted}`"
            raise PortBroke(what, write_request(operation, request)) from None
