"""A generator, as a model's stage makes it."""

import random

from rlref.conformance.subjects.generator import stages
from rlref.conformance.subjects.shared.stages import Model


class Generator:
    def __init__(self, model: Model, seed: int) -> None:
        self.stream = model[stages.stream](iter(random.Random(seed).random, None))

    def random(self) -> float:
        return next(self.stream)
