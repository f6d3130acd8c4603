"""A model, asked as a port would be."""

from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.generator.model import Generator
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.port import Declaration
from rlref.conformance.targets.watching.generators import LoopingTape


class ModelPort:
    can_be_watched = False
    other_names: Sequence[str] = ()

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
        draws = self.generator if request.get("draws") is None else LoopingTape(request["draws"])
        try:
            result = operation.answer(self.model, Record(**request), draws)
        except (ArithmeticError, ValueError) as error:
            return Refusal(str(error))
        return operation.read(result, getattr(draws, "used", 0))

    def finish(self) -> str:
        return ""

    def close(self) -> None:
        pass
