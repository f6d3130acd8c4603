"""Holding a port's answers to the claims that a subject makes of them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.witness import Part, Witness
from rlref.conformance.subjects.shared.cases import Answer, Refusal, is_unsupported
from rlref.conformance.subjects.shared.claims import Breach, Claims
from rlref.conformance.subjects.shared.error_bounds import Undetermined
from rlref.conformance.subjects.shared.fields import Record, Values, spelled
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import Implications
from rlref.conformance.subjects.shared.stages import Alternative, Model
from rlref.conformance.targets.functions.watched_wire import unwatched
from rlref.conformance.targets.functions.wire import write_request


def first_breach(
    context: Context, claims: Claims, request: Values, answer: Answer
) -> Breach | None:
    if is_unsupported(answer):
        return None
    if isinstance(answer, Refusal):
        clause = context.operation.clauses[0]
        return Breach(clause, "the reply", "an answer", f"an error: {answer.reason}")
    try:
        with np.errstate(all="ignore"):
            return next(claims(Record(**request), Record(**answer), context.oracle), None)
    except (Undetermined, ZeroDivisionError):  # the model has no answer to hold this one to
        if not context.oracle.model.deviations:
            raise
        return None


def claim_comparisons(
    context: Context, claims: Claims, answered: Sequence[tuple[Values, Answer]]
) -> list[Comparison]:
    answered = [(request, answer) for request, answer in answered if not is_unsupported(answer)]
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


class Claimed(Witness):
    """Answers that claims were made of. A model fits if the claims hold with it as the oracle."""

    has_own_draws = True

    def __init__(
        self,
        context: Context,
        implications: Implications,
        answered: Sequence[tuple[Values, Answer]],
    ) -> None:
        self.context, self.operation = context, context.operation.name
        self.implications, self.answered = implications, answered
        self.comparisons = claim_comparisons(context, implications.claims, answered)

    def alternatives(self) -> Sequence[Alternative]:
        follows = self.implications.follows
        return [each for each in super().alternatives() if each.stages <= {*follows}]

    def under(self, model: Model) -> Context:
        return replace(self.context, oracle=Oracle(model, self.context.oracle.precision))

    def breaches(
        self, model: Model, answered: Sequence[tuple[Values, Answer]]
    ) -> Iterator[Breach | None]:
        context = self.under(model)
        return (first_breach(context, self.implications.claims, *each) for each in answered)

    @cached_property
    def telling(self) -> list[tuple[Values, Answer]]:
        small = sorted(self.answered, key=lambda each: len(str(each[1])))[
            : len(self.answered) * 3 // 4
        ]
        failing = list(itertools.compress(small, self.breaches(self.context.oracle.model, small)))
        return failing[:: len(failing) // 12 + 1] + small[:: len(small) // 8 + 1]

    def distance(self, model: Model, most: float = math.inf) -> float:
        total = 0
        for breach in self.breaches(model, self.telling):
            total += breach is not None
            if total > most:
                break
        return total

    def broken(self, model: Model) -> set[Part]:
        # Only an answer's first breach is seen, so one breach leaves every clause in doubt.
        if any(self.breaches(model, self.telling)):
            return {Part(each.clause, "") for each in self.comparisons}
        return set()

    def residue(self, model: Model) -> Sequence[Comparison]:
        failing = list(itertools.compress(self.answered, self.breaches(model, self.answered)))
        self.telling += [each for each in failing if each not in self.telling][:4]
        comparisons = claim_comparisons(self.under(model), self.implications.claims, failing)
        return [each for each in comparisons if each.failed]
