"""A wrong answer, as a report shows it."""

from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.cases import (
    Answer,
    Case,
    Refusal,
    first_difference,
)
from rlref.conformance.subjects.shared.fields import Record, spell, spelled
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.wire import write_request

# Fields for which 0 is as ordinary as any other value.
MAY_BE_ZERO = ("s", "a", "action", "elapsed", "w", "alpha_w", "extra_deviation")


def difference(name: str, case: Case, answer: Answer) -> tuple[str, str, str, str]:
    """The place, the expected value, the actual value and the tolerance, as text."""
    _, expected, tolerance = case.expected[name]
    allowed = f"{tolerance:.2g}"
    if isinstance(answer, Refusal):
        return name, spelled(expected), f"an error: {answer.reason}", allowed
    actual = answer[name]
    if not isinstance(expected, tuple):
        return "draws used" if name == "used" else name, spell(expected), spell(actual), allowed
    i = first_difference(actual, expected, tolerance)
    if i is None or i < 0:
        return f"length of {name}", str(len(expected)), str(len(actual)), "0"
    return f"{name}[{i}]", spell(expected[i]), spell(actual[i]), allowed


def parting(operation: Operation, name: str, case: Case, answer: Answer) -> str:
    """Where a list first differs, in words."""
    _, expected, tolerance = case.expected[name]
    if isinstance(answer, Refusal) or not isinstance(expected, tuple):
        return ""
    i = first_difference(answer[name], expected, tolerance)
    said = [f"the first {i} of {len(expected)} numbers in {name} agree"] if i and i > 0 else []
    if len(answer[name]) != len(expected):
        said.insert(0, operation.parting(Record(**case.request), name, expected, answer[name]))
    return "; ".join(said)


def is_degenerate(case: Case) -> bool:
    """Whether a size or a rate is 0, or a list has at most one number."""
    numbers = (value for name, value in case.request.items() if name not in MAY_BE_ZERO)
    return any(len(value) < 2 if isinstance(value, tuple) else value == 0 for value in numbers)


def as_example(operation: Operation, case: Case, answer: Answer, name: str) -> Example:
    place, expected, actual, tolerance = difference(name, case, answer)
    if isinstance(answer, dict) and answer.get("restarted") and case.expected[name].tolerance:
        actual = "a start state"
    return Example(
        {key: spelled(value) for key, value in case.request.items()},
        place,
        expected,
        actual,
        tolerance,
        write_request(operation, case.request),
        parting(operation, name, case, answer),
    )
