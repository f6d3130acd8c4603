"""Cases as long as the defaults or longer, and with long episodes. `nox -s spec` stores them.

Finding draws that keep so long a run clear of every decision takes too long to do in a check.
"""

import itertools
from collections.abc import Callable, Iterator

from rlref.conformance.evidence.functions.cases import Case, make_case
from rlref.conformance.subjects.cartpole.long_runs import evaluations
from rlref.conformance.subjects.reinforce.long_runs import cartpole_runs, corridor_runs
from rlref.conformance.subjects.searches.annealing.long_runs import (
    cartpole_climbs,
    cartpole_generations,
    scripted_climbs,
    scripted_generations,
)
from rlref.conformance.subjects.shared.long_runs import Alternatives, Run
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import Precision

LONG_RUNS: dict[str, Callable[[], Iterator[Alternatives]]] = {
    "reinforce_corridor": corridor_runs,
    "evaluate_policy": evaluations,
    "annealed_search": scripted_climbs,
    "simulated_annealing": cartpole_climbs,
    "metropolis_search": lambda: scripted_climbs(4, 0.995),
    "metropolis_annealing": lambda: cartpole_climbs(10, 0.95),
    "cross_entropy_search": scripted_generations,
    "cross_entropy_method": cartpole_generations,
    "reinforce_cartpole": cartpole_runs,
}


def as_case(operation: Operation, run: Run, precision: Precision) -> Case | None:
    if not run.draws:
        return None
    case = make_case(operation, (*run.inputs, itertools.cycle(run.draws)), precision)
    if case is None:
        return None
    return Case(case.request | {"draws": case.request["draws"][: len(run.draws)]}, case.expected)


def fresh_long_runs(operation: Operation, precision: Precision) -> Iterator[Case]:
    for alternatives in LONG_RUNS[operation.name]():
        cases = (as_case(operation, run, precision) for run in alternatives)
        yield from itertools.islice(filter(None, cases), 1)
