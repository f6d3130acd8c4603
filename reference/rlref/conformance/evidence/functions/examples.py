"""A wrong answer, as a report shows it."""

from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.cases import (
    Answer,
    Case,
    Refusal,
    first_difference,
    wrong_fields,
)
from rlref.conformance.subjects.shared.fields import spell, spelled
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.wire import write_request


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


def as_example(operation: Operation, case: Case, answer: Answer, clause: str) -> Example:
    return Example(
        {key: spelled(value) for key, value in case.request.items()},
        *difference(wrong_fields(case, answer, clause)[0], case, answer),
        request=write_request(operation, case.request),
    )
