"""Comparisons of what a port's own answers imply, which need no tape and work in any language."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.cases import own_request
from rlref.conformance.evidence.functions.exact import PATIENCE, usual_cases
from rlref.conformance.evidence.own_generator import corridor, runs, searches
from rlref.conformance.evidence.own_generator.claims import Claims, Examination
from rlref.conformance.subjects.cartpole.known_episodes import ALWAYS_LASTING
from rlref.conformance.subjects.searches.operations import any_scores, scores_with_plateaus
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import on_grid, seeded
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.watching.watch import Loan

Inputs = Sequence[tuple[Any, ...]]
# With this many parameters, a candidate all but never lies within reach of two centres.
WIDE = 48


class Implications(NamedTuple):
    claims: Claims
    inputs: Inputs  # besides those of the taped cases
    are_complete: bool  # whether, with the samples, they hold the port to all of each clause


def wide_searches(*heats: tuple[float, ...]) -> Inputs:
    steps = ((0, 1), (1, 1), (2, 1), (2, 0.5), (12, 1), (12, 0.5), (40, 0.9))
    return [
        (WIDE, n_iter, 2, decay, *heat, any_scores(seeded(f"wide {k} {n_iter}"), n_iter + 1))
        for n_iter, decay in steps
        for heat in heats
        for k in range(4 if n_iter < 20 else 1)
    ]


LATE = scores_with_plateaus(1001)
IMPLICATIONS = {
    "corridor_rollout": Implications(
        corridor.rollout_claims, [((0, 0), cap) for cap in (3, 4, 5, 7, 1000)] * 30, True
    ),
    "reinforce_corridor": Implications(
        corridor.run_claims,
        [
            *[(3, 0.05, alpha_w, 0.5, cap) for alpha_w in (0, 0.25) for cap in (3, 5, 8)] * 4,
            *[(1, 0.25, 0, 2**-20, 1000)] * 3,
            (150, 2**-9, 2**-6, 0.3, 1000),
            (1200, 2**-10, 2**-6, 0.5, 4),
        ],
        True,
    ),
    "annealed_search": Implications(
        searches.climb_claims, [*wide_searches(()), (8, 1000, 1, 0.9, LATE)], True
    ),
    "metropolis_search": Implications(
        searches.climb_claims,
        [*wide_searches((0, 1), (2, 1), (4, 0.75), (4, 0)), (16, 1000, 1, 0.9, 4, 0.995, LATE)],
        True,
    ),
    "cross_entropy_search": Implications(
        searches.refit_claims,
        [
            (1, 50, 200, 40, 1, 0.5, 25, any_scores(seeded("population"), 10_000)),
            (2, 250, 4, 2, 1, 0.5, 400, LATE),
            *((3, n_iter, 3, 1, 1, 0.5, n_iter - 1, LATE[:300]) for n_iter in (3, 26, 100)),
        ],
        True,
    ),
    "evaluate_policy": Implications(
        runs.score_claims, [(theta, n) for theta in ALWAYS_LASTING for n in (1, 10)], False
    ),
    "simulated_annealing": Implications(runs.climb_claims, [(4, 1, 2, 0)] * 20, False),
    "metropolis_annealing": Implications(runs.climb_claims, [(4, 1, 2, 0, 0, 1)] * 20, False),
    "cross_entropy_method": Implications(runs.method_claims, [], False),
    "reinforce_cartpole": Implications(runs.learning_claims, [(1, 1, 0, 0)] * 10, False),
}


def extreme_comparisons(port: Supervisor, operation: Operation) -> list[Comparison]:
    """The claims hold whatever the draws, so they hold of the most extreme that can be lent."""
    claims, inputs, _ = IMPLICATIONS[operation.name]
    examination = Examination(operation, claims, operation.clauses, port.precision)
    inputs = [((0, 0, 0, 0), 1)] if operation.name == "evaluate_policy" else inputs[:1]
    requests, answers = [], []
    for each, signs in itertools.product(inputs, itertools.product((1, -1), repeat=4)):
        uniforms = [on_grid(0.5 + sign / 2) for sign in signs] * 10
        loan = Loan(uniforms, [5.0 * sign for sign in signs] * 10)
        request = own_request(operation, each, port.precision) | {"draws": loan}
        if isinstance(answer := port.try_out(operation, request), dict):
            requests.append(request)
            answers.append(answer)
    return examination.comparisons(requests, answers)


def implied_comparisons(
    port: Supervisor, operation: Operation, seed: int, effort: int
) -> list[Comparison]:
    claims, inputs, _ = IMPLICATIONS[operation.name]
    examination = Examination(operation, claims, operation.clauses, port.precision)
    cases = usual_cases(operation, port.precision, seed, effort)
    usual: list[Values] = [case.request | {"draws": None} for case in cases]
    extra = [own_request(operation, each, port.precision) for each in inputs]
    requests, answers = [], []
    for k, request in enumerate(extra, 1):
        if not (answer := port.ask(operation, [request], seed=seed + k, patience=PATIENCE)):
            break
        requests.append(request)
        answers += answer
        # With no time limit the next policy, which never falls, would never stop.
        if operation.name == "evaluate_policy" and examination.first_breach(request, answer[0]):
            return examination.comparisons(requests, answers)
    return examination.comparisons(
        requests + usual, answers + port.ask(operation, usual, seed=seed)
    )
