"""Scoring functions for the searches: from a script, or from episodes that are then vetted."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.shared.error_bounds import require_clear_episodes
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.conformance.subjects.shared.operation import Function, Operation
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core.arguments import Array, refuse
from rlref.core.policy import evaluate_policy
from rlref.core.randomness import Tape


def any_scores(source: InputSource, n: int) -> tuple[float, ...]:
    """Scores with ties, near ties, signs and CartPole's maximum, rising or not."""
    bulk, base = source.bulk(), source.among(10, 0, -20, 498, 1000)
    unit, rise = source.among(1, 1, 0.25, 2**-14, 2**-36), source.among(0, 0, 1)
    return tuple(base + unit * (rise * k + bulk.integer(0, 5)) for k in range(n))


def scores_with_plateaus(n: int) -> tuple[float, ...]:
    """Scores that improve at once, then ever more seldom, and once more at the very end."""
    improving = {1, 2, 4, 7, 12, 25, 60, 190, n - 2}
    level, scores = 100, []
    for k in range(n):
        level += 50 * (k in improving)
        scores.append(float(level if k in improving else level - k * 7 % 11))
    return tuple(scores)


class ScriptedSearch(Operation):
    """A search whose scores come from the request. Its reply starts with each θ that it scored."""

    random = True
    has_long_runs = True

    def call(self, function: Function, arguments: Values) -> Any:
        scores, candidates = arguments.pop("scores"), []
        if len(scores) < self.n_scores(arguments):
            refuse("scores", len(scores), f"a list of {self.n_scores(arguments)}, one for each θ")
        script = itertools.cycle(scores.tolist())

        def score(theta: Array) -> Any:
            candidates.extend(np.ravel(theta).tolist())
            return next(script)

        *_, last = function(score=score, **arguments)
        return candidates, last

    def n_scores(self, arguments: Values) -> int:
        raise NotImplementedError

    def unpack(self, result: Any) -> Sequence[Any]:
        candidates, last = result
        return candidates, *(getattr(last, field.name) for field in self.reply[1:-1])


class CartpoleSearch(Operation):
    """A search whose scores come from CartPole."""

    gives = "theta[4]"
    random = True
    has_long_runs = True

    def arguments(self, given: Values) -> Values:
        return {"env_name": "CartPole-v1", "n_params": 4} | given


class Episodes:
    """Scores on CartPole, remembering enough to ask afterwards whether rounding could matter."""

    def __init__(self, draws: Sequence[float], n_episodes: int) -> None:
        self.tape, self.n_episodes = Tape(draws), n_episodes
        self.played: list[tuple[list[float], Sequence[float]]] = []

    def __call__(self, theta: Array) -> float:
        first = self.tape.used
        score = evaluate_policy("CartPole-v1", theta, self.n_episodes, self.tape)
        self.played.append((theta.tolist(), self.tape.draws[first : self.tape.used]))
        return score

    def require_clear(self, theta_error: float, precision: Precision) -> None:
        for theta, draws in self.played:
            error = theta_error if any(theta) else 0.0
            require_clear_episodes(theta, error, self.n_episodes, Tape(draws), precision)
