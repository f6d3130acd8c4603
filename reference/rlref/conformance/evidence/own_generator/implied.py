"""Comparisons of what a port's own answers imply, which need no tape and work in any language."""

import itertools

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.exact import PATIENCE, usual_cases
from rlref.conformance.evidence.own_generator.claims import Claimed, claim_comparisons, first_breach
from rlref.conformance.subjects.shared.cases import Answer
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import on_grid
from rlref.conformance.subjects.shared.own_generator import Implications
from rlref.conformance.targets.watching.watch import Loan


def extreme_comparisons(context: Context, implications: Implications) -> list[Comparison]:
    """The claims hold whatever the draws, so they hold of the most extreme that can be lent."""
    answered: list[tuple[Values, Answer]] = []
    for inputs in implications.extreme_inputs:
        for signs in itertools.product((1, -1), repeat=4):
            uniforms = [on_grid(0.5 + sign / 2) for sign in signs] * 10
            request = context.own_request(
                inputs, Loan(uniforms, [5.0 * sign for sign in signs] * 10)
            )
            if isinstance(answer := context.try_out(request), dict):
                answered.append((request, answer))
    return claim_comparisons(context, implications.claims, answered)


def implied_answers(context: Context, implications: Implications) -> Claimed:
    claims = implications.claims
    answered: list[tuple[Values, Answer]] = []
    for k, inputs in enumerate(implications.inputs, 1):
        request = context.own_request(inputs)
        if not (answers := context.ask([request], seed=context.seed + k, patience=PATIENCE)):
            break
        answered.append((request, answers[0]))
        if implications.may_never_end and first_breach(context, claims, request, answers[0]):
            return Claimed(context, implications, answered)

    cases = usual_cases(context.operation, context.oracle, context.seed, context.effort)
    usual = [case.request | {"draws": None} for case in cases]
    answered += zip(usual, context.ask(usual, seed=context.seed), strict=False)
    return Claimed(context, implications, answered)
