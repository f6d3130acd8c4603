"""Choosing the few cases on which a search tries its models: small ones, which fail in each way."""

from collections.abc import Callable, Sequence

from rlref.conformance.evidence.functions.cases import draws_used
from rlref.conformance.evidence.functions.examples import is_degenerate
from rlref.conformance.subjects.shared.cases import Answered, Case, as_tuple, wrong_fields

FEW_OF_EACH, MOST_FEW, FEWEST_OTHERS = 3, 22, 6
LARGEST_TELLING = 400  # in numbers
STEPS_FOR_A_NUMBER = 10  # they take about as long

Size = Callable[[Answered], int]


def numbers_in(case: Case) -> int:
    return sum(len(as_tuple(value)) for value in case.request.values()) + draws_used(case)


def evenly(items: Sequence[Answered], n: int) -> list[Answered]:
    return list(items[:: max(len(items) // n, 1)][:n])


def telling_cases(answered: Sequence[Answered], size: Size) -> list[Answered]:
    """Some of each failure, then others from across the inputs; the smallest first."""
    small = sorted((each for each in answered if size(each) <= LARGEST_TELLING), key=size)
    failing: dict[tuple[str, str], list[Answered]] = {}
    for case, answer in small:
        for name in wrong_fields(case, answer):
            failing.setdefault((case.expected[name].clause, name), []).append((case, answer))
    chosen = {}
    for group in failing.values():
        ordinary = [each for each in group if not is_degenerate(each[0])] or group
        for each in [group[0], *evenly(ordinary[: 1 + len(ordinary) // 2], FEW_OF_EACH)]:
            chosen[id(each[0])] = each
    lighter = small[: 1 + 2 * len(small) // 3]
    for each in evenly(lighter, max(MOST_FEW - len(chosen), FEWEST_OTHERS)):
        chosen[id(each[0])] = each
    return sorted(chosen.values(), key=size)
