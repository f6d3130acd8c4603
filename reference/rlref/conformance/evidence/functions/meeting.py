"""The first questions to an operation: which parameters it fixes, and its precision."""

from dataclasses import replace

from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.exact import PATIENCE
from rlref.conformance.evidence.functions.vector_files import stored_vectors
from rlref.conformance.evidence.functions.vectors import reference_vectors, vectors
from rlref.conformance.subjects.shared.cases import is_unsupported
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32

FEW_CASES = 4


def takes(context: Context, request: Values, has_tape: bool) -> bool:
    if has_tape:
        answers = context.ask([request], patience=PATIENCE)
    else:
        answers = context.ask([request | {"draws": None}], seed=context.seed, patience=PATIENCE)
    return not any(map(is_unsupported, answers))


def with_its_fixed_parameters(context: Context, has_tape: bool) -> Context:
    """If it takes no request off its defaults, they are all put back and then freed one by one."""
    operation, precision = context.operation, context.oracle.precision
    fixed = {name: precision.round(value) for name, value in operation.defaults.items()}
    if not fixed:
        return context
    requests = (case.request for case in stored_vectors(operation, precision))
    unusual = next(each for each in requests if all(each[name] != fixed[name] for name in fixed))

    def takes_with(names: list[str]) -> bool:
        return takes(context, operation.fixing(names).as_fixed(unusual, precision), has_tape)

    if takes_with([]):
        return context
    names = list(fixed)
    for name in fixed:
        if (others := [each for each in names if each != name]) and takes_with(others):
            names = others
    if len(names) == len(fixed) and not takes_with(names):
        return context  # it has some other reason
    return replace(context, operation=operation.fixing(names))


def at_its_own_precision(context: Context, has_tape: bool) -> Context:
    """A Python function's results say what it works in, unless its module has declared that."""
    if not context.port.shows_precisions:
        return context
    # With more than one case, a crash would lose the answers before it.
    for case in reference_vectors(context)[:1]:
        takes(context, case.request, has_tape)
    if context.port.precisions().get(context.operation.name) != FLOAT32.name:
        return context
    return replace(context, oracle=Oracle(context.oracle.model, FLOAT32))


def ask_for_its_digits(context: Context, has_tape: bool) -> None:
    """For an operation that is not judged. Its first answers may be too round to tell."""
    for case in vectors(context.operation, context.oracle)[-FEW_CASES:]:
        takes(context, case.request, has_tape)
