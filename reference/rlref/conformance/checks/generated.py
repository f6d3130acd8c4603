"""Generated cases: Hypothesis hunts the edges and shrinks, and a plain sweep covers the middle."""

from collections.abc import Callable
from functools import lru_cache

from rlref.conformance.checks.cases import Case, make_case, make_cases, picked_cases
from rlref.conformance.checks.hunting import Inputs, hunt
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.operations.operation import Operation
from rlref.conformance.operations.precision import Precision

MOST_HUNTED = 30
MOST_SHRINKS = 500


def hunted_cases(operation: Operation, precision: Precision, seed: int, effort: int) -> list[Case]:
    found: list[Inputs] = []

    def keep(inputs: Inputs) -> bool:
        found.append(inputs)
        return False

    if n := effort * min(MOST_HUNTED, operation.sweep // 2):
        hunt(operation, seed, n, n, keep)
    return list(make_cases(operation, found, precision))


@lru_cache(maxsize=2 * len(OPERATIONS))
def generated_cases(
    operation: Operation, precision: Precision, seed: int, effort: int
) -> list[Case]:
    swept = picked_cases(operation, precision, effort * operation.sweep, f"{seed} {operation.name}")
    return [*hunted_cases(operation, precision, seed, effort), *swept]


def shrink(
    operation: Operation, precision: Precision, seed: int, fails: Callable[[Case], bool]
) -> None:
    """Offer `fails` ever simpler cases. It is for the caller to keep the one that it likes best."""

    def inputs_fail(inputs: Inputs) -> bool:
        case = make_case(operation, inputs, precision)
        return case is not None and fails(case)

    if operation.sweep:
        tries = min(MOST_SHRINKS, 60 + 2 * operation.sweep)  # a small sweep marks a costly one
        hunt(operation, seed, tries // 2, tries, inputs_fail)
