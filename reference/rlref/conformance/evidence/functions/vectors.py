"""The vectors: an operation's probes, and a few cases from across its inputs."""

from functools import lru_cache

from rlref.conformance.evidence.functions.cases import make_cases, swept_cases
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.vector_files import stored_vectors
from rlref.conformance.subjects.shared.cases import Case
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.subjects.table import OPERATIONS

SWEPT = 12


def fresh_vectors(operation: Operation, oracle: Oracle) -> list[Case]:
    n = min(SWEPT, operation.sweep)
    swept = swept_cases(operation, oracle, n, f"vector {operation.name}", most_digits=4)
    return [*make_cases(operation, operation.probes(oracle.precision), oracle), *swept]


@lru_cache(maxsize=2 * len(OPERATIONS))
def vectors(operation: Operation, oracle: Oracle) -> list[Case]:
    """The reference's are stored, so that every machine holds a port to the same."""
    if oracle.model.deviations or operation.fixed:
        return fresh_vectors(operation, oracle)
    return stored_vectors(operation, oracle.precision)


def reference_vectors(context: Context) -> list[Case]:
    """The reference's own, whatever deviations the port is held to."""
    return vectors(context.operation, Oracle(REFERENCE, context.oracle.precision))
