"""The corridor, as a model's stages make it."""

import math

from rlref.conformance.subjects.corridor import stages
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.notation import Action


class Corridor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.move = model[stages.move]
        self.reward = model[stages.reward]
        self.is_done = model[stages.is_done]

    def step(self, s: int, a: Action) -> tuple[int, float, bool]:
        s_next = self.move(s, a)
        return s_next, self.reward(s_next), self.is_done(s_next)

    def value(self, p: float, q: float) -> float:
        if self.model[stages.never_arrives](p, q):
            return -math.inf
        return self.model[stages.value](p, q)

    def optimal_policy(self) -> tuple[float, float]:
        p = self.model[stages.optimum]()
        return p, self.value(p, 1 - p)

    def epsilon_greedy_values(self, epsilon: float) -> tuple[float, float]:
        slip = self.model[stages.slip](epsilon)
        return self.value(1 - slip, slip), self.value(slip, 1 - slip)
