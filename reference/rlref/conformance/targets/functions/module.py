"""A port that is a Python object with the reference's function names on it."""

import random
import reprlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rlref.conformance.subjects.shared.cases import UNSUPPORTED, Answer, Refusal
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT32, PRECISIONS
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.blame import describe
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.functions.candidates import (
    candidates_in,
    candidates_of,
    nothing_found,
)
from rlref.conformance.targets.functions.finding import (
    NO_USES,
    PRECISION,
    Uses,
    find_functions,
)
from rlref.conformance.targets.functions.port import Declaration, Introduction
from rlref.conformance.targets.functions.watched_wire import is_watched, unwatched, what_was_seen
from rlref.conformance.targets.functions.wire import write_request
from rlref.conformance.targets.sources.loading import Loaded
from rlref.conformance.targets.watching.generators import LentGenerator, LoopingTape
from rlref.conformance.targets.watching.watch import Watch, running
from rlref.core.randomness import Draws

ANSWERS_TO_READ_A_PRECISION = 40


class ModulePort:
    """A function that takes `rng` can be given a tape. Any that draws can be watched."""

    can_be_watched = True

    def __init__(
        self,
        module: object,
        tape: Callable[[Sequence[float]], Any] = LoopingTape,
        own_generator: Callable[[int], Draws] | None = None,
        uses: Uses = NO_USES,
        source: Loaded | None = None,
    ) -> None:
        tree = source and source.tree
        candidates = candidates_in(tree) if tree else candidates_of(module)
        names = list(candidates)
        self.functions = find_functions(module, uses, names)
        if not self.functions:
            place = source.place if source else "the port"
            raise nothing_found(place, candidates, tree)
        precision = getattr(module, PRECISION, "float64")
        if precision not in list(PRECISIONS):
            raise PortBroke(f"RLREF_PRECISION must be float64 or float32, not {precision!r}")
        drawing = {name for name in self.functions if OPERATIONS[name].random}
        untaped = {name for name in drawing if not self.functions[name].takes_rng}
        exact, own = self.functions.keys() - untaped, drawing if own_generator else untaped
        self.declaration = Declaration(PRECISIONS[precision], frozenset(exact), frozenset(own))
        others = [name for name in names if name not in OPERATIONS]
        notes = source.notes if source else ()
        self.introduction = Introduction(others, notes, not hasattr(module, PRECISION))
        self.seen_precisions: dict[str, list[str | None]] = {name: [] for name in self.functions}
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

    def precisions(self) -> dict[str, str]:
        found = {name: self.precision_of(name) for name in self.functions}
        return {name: precision for name, precision in found.items() if precision}

    def precision_of(self, name: str) -> str | None:
        """One float64 result shows that a function is no float32 one."""
        seen = self.seen_precisions[name]
        return next((each for each in PRECISIONS if each in seen), None)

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
        precisions = self.declaration.precision.name, self.precision_of(operation.name)
        watch = Watch(request["draws"], FLOAT32.name in precisions, fresh)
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
        if not function.supports(request):
            return UNSUPPORTED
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
            raise PortBroke(
                f"{operation.name} raised {summary}{function.advice}", asked, frames
            ) from error
        try:
            answer = operation.read(result, getattr(rng, "used", 0))
        except (AttributeError, TypeError, ValueError, OverflowError):
            wanted = " ".join(str(field) for field in operation.reply if field.name != "used")
            what = f"{operation.name} returned {reprlib.repr(result)}, which is not `{wanted}`"
            what += f": {str(operation.__doc__).splitlines()[0]}"
            raise PortBroke(what, write_request(operation, request)) from None
        if len(seen := self.seen_precisions[operation.name]) < ANSWERS_TO_READ_A_PRECISION:
            seen.append(operation.precision_of(result))
        return answer
