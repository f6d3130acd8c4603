"""Scoring functions for the searches. Each remembers the points that it has scored."""

import itertools
from collections.abc import Sequence

from rlref.conformance.subjects.cartpole.error_bounds import require_clear_episodes
from rlref.conformance.subjects.cartpole.model import Evaluation
from rlref.conformance.subjects.shared.arrays import as_array
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.notation import Array
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

N_OBSERVATIONS = 4


class ScriptedScores:
    def __init__(self, scores: Sequence[float]) -> None:
        self.script = itertools.cycle(scores or [0.0])  # for code that scores more than it should
        self.coordinates: list[float] = []  # of every point, one after another

    def __call__(self, theta: Array) -> float:
        self.coordinates += as_array(theta).ravel().tolist()
        return next(self.script)


class EpisodeScores:
    """Scores on a model's CartPole."""

    def __init__(self, model: Model, n_episodes: int, draws: Draws) -> None:
        self.evaluation, self.n_episodes, self.draws = model.part(Evaluation), n_episodes, draws
        self.env = self.evaluation.environment()
        self.played: list[tuple[list[float], int]] = []  # each θ, and how many draws came before

    def __call__(self, theta: Array) -> float:
        weights = theta.tolist()
        self.played.append((weights, getattr(self.draws, "used", 0)))
        return self.evaluation.score(self.env, weights, self.n_episodes, self.draws)

    def require_clear(self, tape: Sequence[float], theta_error: float, oracle: Oracle) -> None:
        """Raise `TooClose` if rounding could have changed any of the episodes that were played."""
        for theta, first in self.played:
            error = theta_error if any(theta) else 0.0
            draws = Tape(tape[first : first + 4 * self.n_episodes])
            require_clear_episodes(theta, error, self.n_episodes, draws, oracle)
