"""Operations on the corridor, its value and the softmax policy."""

import itertools
from typing import Any

from rlref.conformance.subjects.shared.error_bounds import softmax_tolerance
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.operation import Operation, Probes, Record, Rule, Rules
from rlref.conformance.subjects.shared.precision import FLOAT64, Precision
from rlref.core.actions import ACTIONS
from rlref.core.corridor import STATES


def solve_tolerance(p: float, value: float, precision: Precision) -> float:
    return 8 * precision.eps * abs(value) / (p * (1 - p)) if 0 < p < 1 else 0.0


class CorridorStep(Operation):
    """One step in the corridor."""

    name = "corridor_step"
    takes = "s:integer a:integer"
    gives = "s_next:integer reward done:integer"
    clauses = ("COR-1", "COR-2")

    def probes(self, precision: Precision) -> Probes:
        return itertools.product(STATES, ACTIONS)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {"s_next": Rule("COR-1"), "reward": Rule("COR-2"), "done": Rule("COR-2")}


class ExactValue(Operation):
    """The value of going right with chance p."""

    name = "exact_value"
    takes = "p"
    gives = "value"
    clauses = ("COR-3", "COR-4", "COR-5")
    sweep = 300

    def probes(self, precision: Precision) -> Probes:
        judged = 0.5, 0.25, 0.05, 0.95, 0, 1, 1e-3, 0.999, 1e-6, 1.1e-6, 1 - 1e-6
        beyond = 1e-15, 1e-9, 1e-17, 1e-30, 1 - precision.eps, 1 - precision.eps / 2
        return [(p,) for p in (*judged, *beyond, *[1e-300] * (precision is FLOAT64))]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        near = source.power(-source.among(6, 6, 15), 0)
        return (source.among(source.real(0, 1), near, 1 - near),)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        if given.p in (0, 1):
            return {"value": Rule("COR-4")}
        if 1e-6 <= given.p <= 1 - 1e-6:
            return {"value": Rule("COR-3", solve_tolerance(given.p, truth.value, precision))}
        return {"value": Rule("COR-5", 16 * precision.eps * abs(truth.value))}


class OptimalPolicy(Operation):
    """The best p and its value."""

    name = "optimal_policy"
    takes = ""
    gives = "p value"
    clauses = ("COR-6",)

    def probes(self, precision: Precision) -> Probes:
        return [()]

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {
            "p": Rule("COR-6", 8 * precision.eps),
            "value": Rule("COR-6", solve_tolerance(truth.p, truth.value, precision)),
        }


class EpsilonGreedyValues(Operation):
    """The values of the two ε-greedy policies."""

    name = "epsilon_greedy_values"
    takes = "epsilon"
    gives = "mostly_right mostly_left"
    clauses = ("COR-7",)
    sweep = 40

    def probes(self, precision: Precision) -> Probes:
        return [(0.1,), (0.5,), (0,), (1,)]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return (source.among(source.real(0.01, 1), source.power(-4, 0)),)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {
            name: Rule("COR-7", solve_tolerance(given.epsilon / 2, value, precision))
            for name, value in vars(truth).items()
        }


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

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        clause = "SOFT-3" if max(map(abs, given.theta)) > 40 else "SOFT-1"
        return {"p": Rule(clause, softmax_tolerance(given.theta, precision))}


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

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {"score": Rule("SOFT-2", softmax_tolerance(given.theta, precision))}
