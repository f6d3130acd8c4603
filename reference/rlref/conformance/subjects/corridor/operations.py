"""Operations on the corridor and its value."""

import itertools
from typing import Any

from rlref.conformance.subjects.corridor.model import Corridor
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.operation import Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT64, Precision
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.corridor import STATES
from rlref.core.notation import ACTIONS
from rlref.core.randomness import Draws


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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Corridor).step(given.s, given.a)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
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
        tiniest = [1e-300] if precision is FLOAT64 else []
        return [(p,) for p in (*judged, *beyond, *tiniest)]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        near = source.power(-source.among(6, 6, 15), 0)
        return (source.among(source.real(0, 1), near, 1 - near),)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Corridor).value(given.p, 1 - given.p)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        if given.p in (0, 1):
            return {"value": Rule("COR-4")}
        if 1e-6 <= given.p <= 1 - 1e-6:
            return {"value": Rule("COR-3", solve_tolerance(given.p, truth.value, oracle.precision))}
        return {"value": Rule("COR-5", 16 * oracle.precision.eps * abs(truth.value))}


class OptimalPolicy(Operation):
    """The best p and its value."""

    name = "optimal_policy"
    takes = ""
    gives = "p value"
    clauses = ("COR-6",)

    def probes(self, precision: Precision) -> Probes:
        return [()]

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Corridor).optimal_policy()

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        return {
            "p": Rule("COR-6", 8 * oracle.precision.eps),
            "value": Rule("COR-6", solve_tolerance(truth.p, truth.value, oracle.precision)),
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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Corridor).epsilon_greedy_values(given.epsilon)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        return {
            name: Rule("COR-7", solve_tolerance(given.epsilon / 2, value, oracle.precision))
            for name, value in vars(truth).items()
        }
