"""Long runs as they are sent. A few need more draws than a list may hold, so their list loops."""

from rlref.conformance.evidence.functions.cases import SPARE_DRAWS, Case, unrolled
from rlref.conformance.evidence.functions.vectors import stored_long_runs, stored_vectors
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.supervisor import Supervisor

LONGEST_LIST = 20_000


def starts_its_draws_again(port: Supervisor, operation: Operation) -> bool:
    """The protocol asks for that, but no shorter run of a correct port ever needs it."""
    cases = stored_vectors(operation, port.precision)
    request = next(case.request for case in cases if 8 < len(case.request["draws"]) < 100)
    few = request["draws"][:7]
    looped = port.try_out(operation, request | {"draws": few})
    written_out = port.try_out(operation, request | {"draws": few * 1000})
    return isinstance(looped, dict) and looped == written_out


def sendable_long_runs(port: Supervisor, operation: Operation) -> tuple[list[Case], bool]:
    """The long runs that this port can be sent, and whether they are all of them."""
    fitting, looping = [], []
    for case in stored_long_runs(operation, port.precision):
        draws = unrolled(case)
        if len(draws) - SPARE_DRAWS <= LONGEST_LIST:
            fitting.append(Case(case.request | {"draws": draws[:LONGEST_LIST]}, case.expected))
        else:
            looping.append(case)
    if looping and not starts_its_draws_again(port, operation):
        return fitting, False
    return fitting + looping, True
