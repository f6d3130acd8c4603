"""Holding a port's answers to the claims that a subject makes of them."""

from collections.abc import Sequence

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.claims import Breach, Claims
from rlref.conformance.subjects.shared.fields import Record, Values, spelled
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.watched_wire import unwatched
from rlref.conformance.targets.functions.wire import write_request


def first_breach(
    context: Context, claims: Claims, request: Values, answer: Answer
) -> Breach | None:
    if isinstance(answer, Refusal):
        clause = context.operation.clauses[0]
        return Breach(clause, "the reply", "an answer", f"an error: {answer.reason}")
    with np.errstate(all="ignore"):
        return next(claims(Record(**request), Record(**answer), context.oracle), None)


def claim_comparisons(
    context: Context, claims: Claims, answered: Sequence[tuple[Values, Answer]]
) -> list[Comparison]:
    if not answered:
        return []
    operation = context.operation
    failures: dict[str, list[Example]] = {clause: [] for clause in operation.clauses}
    for request, answer in answered:
        if breach := first_breach(context, claims, request, answer):
            failures.setdefault(breach.clause, []).append(
                breach_example(operation, request, breach)
            )
    return [
        PlainComparison(
            clause,
            operation.name,
            len(answered),
            len(examples),
            min(examples, key=lambda example: len(example.request), default=None),
        )
        for clause, examples in failures.items()
    ]


def breach_example(operation: Operation, request: Values, breach: Breach) -> Example:
    inputs = {name: spelled(value) for name, value in request.items() if name != "draws"}
    if falls := getattr(request["draws"], "falls", None):
        inputs["scripted"] = f"episodes were made to fall on steps {spelled(falls)}"
    elif request["draws"] is not None:
        inputs["lent"] = "the port's generator was made to give values at the ends of its range"
    line = write_request(operation, unwatched(request))
    _, field, expected, actual, tolerance = breach
    return Example(inputs, field, expected, actual, f"{tolerance:.2g}", line)
