"""How many episodes a search on CartPole plays, for Python code that follows no loan.

Playing more or fewer is one reason for following none. Runs of a few sizes are compared, so
neither a fixed number of extra episodes nor the number of draws to a start matters.
"""

from collections.abc import Iterator
from typing import Any

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.functions.cases import own_request
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.watching.watch import Loan

COUNTED = ("simulated_annealing", "metropolis_annealing", "cross_entropy_method")
# Every candidate and every start is then alike, so that lanes of episodes end together.
ALIKE = Loan((0.25,) * 400, (-1.0,) * 400, (0.25,) * 400)


class Uncountable(Exception):
    pass


class Counter:
    def __init__(self, port: Supervisor, operation: Operation) -> None:
        self.port, self.operation = port, operation
        self.uses_gymnasium = self.takes_normals = False

    def episodes(self, *inputs: Any) -> float:
        """Those played in Gymnasium, or else all the uniform draws, counted four to an episode."""
        request = own_request(self.operation, inputs, self.port.precision) | {"draws": ALIKE}
        answer = self.port.try_out(self.operation, request)
        if not isinstance(answer, dict):
            raise Uncountable
        uniforms, normals, starts = answer["taken"]
        self.uses_gymnasium, self.takes_normals = bool(answer["episode_sizes"]), normals > 0
        return float(len(answer["episode_sizes"]) or (starts or uniforms) / 4)


def even_step(first: float, second: float, third: float) -> float:
    if third - second != second - first:  # as when draws are taken in blocks
        raise Uncountable
    return second - first


def climb_breaches(counter: Counter) -> Iterator[tuple[str, float, float]]:
    cold = (0, 1) if counter.operation.name == "metropolis_annealing" else ()
    # For n_iter of 1, 2 and 3: what one more evaluation episode adds, which is one a point scored.
    scored = [
        even_step(*(counter.episodes(n_iter, n, 1, 0.9, *cold) for n in (2, 3, 4)))
        for n_iter in (1, 2, 3)
    ]
    each_iteration = even_step(*scored)
    at_the_start = scored[0] - each_iteration
    if counter.uses_gymnasium and each_iteration != 1:
        yield "episodes an iteration, for each of n_eval_episodes", 1, each_iteration
    elif each_iteration == 0 < at_the_start:
        yield "fresh starts an iteration, for each of n_eval_episodes", 1, 0
    elif 0 <= at_the_start < each_iteration:
        yield (
            "scorings of the start, against those in an iteration",
            1,
            at_the_start / each_iteration,
        )


def generation_breaches(counter: Counter) -> Iterator[tuple[str, float, float]]:
    sizes = [counter.episodes(1, population, 1, 1, 0, 25) for population in (2, 3, 4)]
    each_candidate = even_step(*sizes)
    are_only_starts = counter.uses_gymnasium or counter.takes_normals
    if are_only_starts and each_candidate > 1 and each_candidate.is_integer():
        yield "episodes a candidate", 1, each_candidate
    elif are_only_starts and sizes == [1, 1, 1]:
        yield "fresh starts a candidate", 1, 0


def counted_comparisons(port: Supervisor, operation: Operation) -> list[Comparison]:
    breaches = generation_breaches if operation.name == "cross_entropy_method" else climb_breaches
    try:
        breach = next(breaches(Counter(port, operation)), None)
    except Uncountable:
        return []
    if breach is None:
        return []
    what, expected, actual = breach
    inputs = {"counted": "from the draws and episodes of short runs of several sizes"}
    example = Example(inputs, what, f"{expected:g}", f"{actual:g}", "0")
    return [PlainComparison(operation.clauses[0], operation.name, 1, 1, example)]
