"""A model, asked as a port would be."""

from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.generator.model import Generator
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.error_bounds import Endless, Undetermined
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.port import Declaration, Introduction
from rlref.core.randomness import Draws


class Loop:
    """A request's draws, which start again when they are spent."""

    def __init__(self, draws: Sequence[float]) -> None:
        self.draws, self.used = draws, 0

    def random(self) -> float:
        self.used += 1
        return self.draws[(self.used - 1) % len(self.draws)]


def model_answer(model: Model, operation: Operation, request: Values, draws: Draws) -> Answer:
    try:
        result = operation.answer(model, Record(**request), draws)
    except Undetermined as error:
        return Refusal(
            f"under these choices {error}", is_open=True, is_endless=isinstance(error, Endless)
        )
    except (ArithmeticError, ValueError) as error:
        return Refusal(str(error))
    return operation.read(result, getattr(draws, "used", 0))


class ModelPort:
    can_be_watched = False
    introduction = Introduction()

    def __init__(self, model: Model) -> None:
        self.model = model
        drawing = frozenset(name for name, operation in OPERATIONS.items() if operation.random)
        self.declaration = Declaration(FLOAT64, frozenset(OPERATIONS), drawing)
        self.seed(0)

    def seed(self, seed: int) -> None:
        self.generator = Generator(self.model, seed)

    def ask(
        self, operation: Operation, requests: Sequence[Values], patience: int = 1
    ) -> list[Answer]:
        with np.errstate(all="ignore"):
            return [self.answer(operation, request) for request in requests]

    def answer(self, operation: Operation, request: Values) -> Answer:
        draws = self.generator if request.get("draws") is None else Loop(request["draws"])
        return model_answer(self.model, operation, request, draws)

    def precisions(self) -> dict[str, str]:
        return {}

    def finish(self) -> str:
        return ""

    def close(self) -> None:
        pass
