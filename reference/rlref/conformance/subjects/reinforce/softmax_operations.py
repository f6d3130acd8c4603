"""Operations on the softmax policy."""

import itertools
from typing import Any

from rlref.conformance.subjects.reinforce.error_bounds import policy_tolerance
from rlref.conformance.subjects.reinforce.model import Softmax
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.operation import Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.notation import ACTIONS
from rlref.core.randomness import Draws

PREFERENCES = (
    *[(0, 0), (0, 1), (2, -1), (0, 5), (5, 0), (0, 20), (0, -30), (-40, -41), (70, 69)],
    *[(1000, 1001), (-1000, -1001), (1000, -1000), (-1000, 1000), (0, 1e30), (0, -1e30)],
)


def any_preferences(source: InputSource) -> tuple[float, float]:
    left = source.signed(source.among(2, 2, 30, 2000))
    return left, round(left + source.signed(source.among(3, 3, 12, 45, 2000)), source.digits)


class SoftmaxProbRight(Operation):
    """The chance of going right under preferences (left, right)."""

    name = "softmax_prob_right"
    takes = "theta[2]"
    gives = "p"
    clauses = ("SOFT-1", "SOFT-3")
    sweep = 300

    def probes(self, precision: Precision) -> Probes:
        return [(theta,) for theta in PREFERENCES]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return (any_preferences(source),)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Softmax).prob_right(given.theta)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        clause = "SOFT-3" if max(map(abs, given.theta)) > 40 else "SOFT-1"
        return {"p": Rule(clause, policy_tolerance(given.theta, oracle))}


class ScoreFunction(Operation):
    """The gradient of log π(action), as (left, right)."""

    name = "score_function"
    takes = "theta[2] action:integer"
    gives = "score[2]"
    clauses = ("SOFT-2",)
    sweep = 200

    def probes(self, precision: Precision) -> Probes:
        return itertools.product(PREFERENCES, (1, 0))

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return any_preferences(source), source.among(*ACTIONS)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        softmax = model.part(Softmax)
        return softmax.score(softmax.prob_right(given.theta), given.action)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        size = max(1, *map(abs, truth.score))  # more than 1 only for a score that divides by π
        return {"score": Rule("SOFT-2", size * size * policy_tolerance(given.theta, oracle))}
