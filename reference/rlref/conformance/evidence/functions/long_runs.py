"""Cases as long as the defaults or longer, and with long episodes.

Finding draws that keep so long a run clear of every decision takes too long to do in a check, so
`nox -s spec` stores them. A few need more draws than a list may hold, so their list loops.
"""

import itertools
from collections.abc import Iterator
from functools import lru_cache

from rlref.conformance.evidence.functions.cases import (
    LONGEST_LIST,
    SPARE_DRAWS,
    make_case,
    unrolled,
)
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.vector_files import stored_long_runs, stored_vectors
from rlref.conformance.subjects.shared.cases import Case
from rlref.conformance.subjects.shared.long_runs import Run
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.table import OPERATIONS


def looping_case(operation: Operation, run: Run, oracle: Oracle) -> Case | None:
    if not run.draws:
        return None
    case = make_case(operation, (*run.inputs, itertools.cycle(run.draws)), oracle)
    if case is None:
        return None
    return Case(case.request | {"draws": case.request["draws"][: len(run.draws)]}, case.expected)


def fresh_long_runs(operation: Operation, oracle: Oracle) -> Iterator[Case]:
    for alternatives in operation.long_runs() if operation.long_runs else ():
        cases = (looping_case(operation, run, oracle) for run in alternatives)
        yield from itertools.islice(filter(None, cases), 1)


@lru_cache(maxsize=2 * len(OPERATIONS))
def long_runs(operation: Operation, oracle: Oracle) -> list[Case]:
    """The stored runs. Another model than the reference answers their requests afresh."""
    stored = [
        case
        for case in stored_long_runs(OPERATIONS[operation.name], oracle.precision)
        if not operation.changed_by_fixing(list(case.request.values()))
    ]
    if not oracle.model.deviations or not stored:
        return stored
    requests = (list(case.request.values()) for case in stored)
    whole = OPERATIONS[operation.name]
    cases = (looping_case(whole, Run(inputs, draws), oracle) for *inputs, draws in requests)
    return list(filter(None, cases))


def starts_its_draws_again(context: Context) -> bool:
    """The protocol asks for that, but no shorter run of a correct port ever needs it."""
    if context.operation.fixed:  # it may take no short run, and the long ones are its only cases
        return True
    cases = stored_vectors(context.operation, context.oracle.precision)
    request = next(case.request for case in cases if 8 < len(case.request["draws"]) < 100)
    few = request["draws"][:7]
    looped = context.try_out(request | {"draws": few})
    written_out = context.try_out(request | {"draws": few * 1000})
    return isinstance(looped, dict) and looped == written_out


def sendable_long_runs(context: Context) -> tuple[list[Case], bool]:
    """The long runs that this port can be sent, and whether they are all of them."""
    fitting, looping = [], []
    for case in long_runs(context.operation, context.oracle):
        draws = unrolled(case)
        if len(draws) - SPARE_DRAWS <= LONGEST_LIST:
            fitting.append(Case(case.request | {"draws": draws[:LONGEST_LIST]}, case.expected))
        else:
            looping.append(case)
    if looping and not starts_its_draws_again(context):
        return fitting, False
    return fitting + looping, True
