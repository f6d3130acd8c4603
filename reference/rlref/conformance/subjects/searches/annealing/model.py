"""The annealed search and the Metropolis search, as a model's stages make them."""

from typing import NamedTuple

import numpy as np

from rlref.conformance.subjects.searches.annealing import metropolis_stages, stages
from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS, EpisodeScores, ScriptedScores
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.annealing import Iteration
from rlref.core.notation import Array
from rlref.core.policy import Scorer
from rlref.core.randomness import Draws


class Heat(NamedTuple):
    temperature: float
    cooling: float


class Settings(NamedTuple):
    n_params: int
    n_iter: int
    alpha: float
    decay: float
    heat: Heat | None  # only the Metropolis search has any

    @staticmethod
    def of(given: Record) -> "Settings":
        heat = Heat(given.temperature, given.cooling) if hasattr(given, "temperature") else None
        n_params = getattr(given, "n_params", N_OBSERVATIONS)
        return Settings(n_params, given.n_iter, given.alpha, given.decay, heat)


class Climb:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.noise = model[stages.noise]
        self.improves = model[stages.improves]
        self.kept_theta = model[stages.kept_theta]
        self.kept_score = model[stages.kept_score]
        self.step_size = model[stages.step_size]

    def begin(self, theta: Array, score: float, alpha: float) -> Iteration:
        best_score = self.model[stages.first_best_score](score)
        return Iteration(theta, score, False, theta, best_score, alpha)

    def consider(self, last: Iteration, candidate: Array, score: float, decay: float) -> Iteration:
        improved = self.improves(score, last.best_score)
        best_theta = self.kept_theta(improved, candidate, last.best_theta)
        best_score = self.kept_score(improved, score, last.best_score)
        alpha = self.step_size(improved, last.alpha, decay)
        return Iteration(candidate, score, improved, best_theta, best_score, alpha)

    def search(self, evaluate: Scorer, settings: Settings, draws: Draws) -> list[Iteration]:
        """The start, then each iteration. The last one's best θ is the result."""
        if settings.heat is None:
            return self.annealed(evaluate, settings, draws)
        return self.metropolis(evaluate, settings, settings.heat, draws)

    def annealed(self, evaluate: Scorer, settings: Settings, draws: Draws) -> list[Iteration]:
        model, start = self.model, np.zeros(settings.n_params)
        last = self.begin(start, model[stages.start_score](evaluate, start), settings.alpha)
        earlier: list[Iteration] = []
        while model[stages.goes_on](len(earlier), settings.n_iter, last.best_score):
            earlier.append(last)
            candidate = last.best_theta + self.noise(settings.n_params, last.alpha, draws)
            last = self.consider(last, candidate, evaluate(candidate), settings.decay)
        return [*earlier, last._replace(best_theta=model[stages.result](last))]

    def metropolis(
        self, evaluate: Scorer, settings: Settings, heat: Heat, draws: Draws
    ) -> list[Iteration]:
        model, current = self.model, np.zeros(settings.n_params)
        last = self.begin(current, evaluate(current), settings.alpha)
        current_score = last.score
        temperature = model[metropolis_stages.first_temperature](*heat)
        earlier: list[Iteration] = []
        for _ in range(settings.n_iter):
            earlier.append(last)
            centre = model[metropolis_stages.centre](current, last.best_theta)
            candidate = centre + self.noise(settings.n_params, last.alpha, draws)
            last = self.consider(last, candidate, evaluate(candidate), settings.decay)
            accepted = model[metropolis_stages.accepts](
                last.score - current_score, temperature, draws
            )
            last = last._replace(accepted=accepted)
            if accepted:
                current, current_score = candidate, model[metropolis_stages.current_score](last)
            temperature = model[metropolis_stages.cooled](temperature, heat.cooling, accepted)
        result = model[metropolis_stages.result](current, last.best_theta)
        return [*earlier, last._replace(best_theta=result)]


def scripted_climb(
    model: Model, given: Record, draws: Draws
) -> tuple[ScriptedScores, list[Iteration]]:
    scores = ScriptedScores(given.scores)
    return scores, model.part(Climb).search(scores, Settings.of(given), draws)


def cartpole_climb(
    model: Model, given: Record, draws: Draws
) -> tuple[EpisodeScores, list[Iteration]]:
    settings, n_episodes = Settings.of(given), given.n_eval_episodes
    if settings.heat is None:
        n_episodes = model[stages.passed_episodes](n_episodes)
        alpha = model[stages.passed_alpha](settings.alpha)
        settings = settings._replace(alpha=alpha, decay=model[stages.passed_decay](settings.decay))
    else:
        temperature = model[metropolis_stages.passed_temperature](settings.heat.temperature)
        settings = settings._replace(heat=Heat(temperature, settings.heat.cooling))
    scores = EpisodeScores(model, n_episodes, draws)
    return scores, model.part(Climb).search(scores, settings, draws)
