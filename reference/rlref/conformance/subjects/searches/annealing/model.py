"""The annealed search and the Metropolis search, as a model's stages make them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rlref.conformance.subjects.searches.annealing import metropolis_stages, stages, step_stages
from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS, EpisodeScores, ScriptedScores
from rlref.conformance.subjects.shared.draws import Role, drawn_for
from rlref.conformance.subjects.shared.error_bounds import Undetermined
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
        self.improves = model[stages.improves]
        self.kept_theta = model[stages.kept_theta]
        self.kept_score = model[stages.kept_score]

    def next_alpha(self, is_a_success: bool, alpha: float, settings: Settings) -> float:
        changed = self.model[step_stages.step_size](is_a_success, alpha, settings.decay)
        if is_a_success or changed < alpha:
            changed = self.model[step_stages.step_floor](changed, alpha)
        ceiling = self.model[step_stages.step_ceiling](changed, settings.alpha)
        return ceiling if changed > alpha else changed

    def begin(self, theta: Array, score: float, settings: Settings) -> Iteration:
        best_score, alpha = self.model[stages.first_best_score](score), settings.alpha
        if self.model[step_stages.start_is_a_gain]():
            alpha = self.next_alpha(True, alpha, settings)
        return Iteration(theta, score, False, theta, best_score, alpha)

    def consider(
        self, last: Iteration, candidate: Array, score: float, settings: Settings
    ) -> Iteration:
        improved = self.improves(score, last.best_score)
        best_theta = self.kept_theta(improved, candidate, last.best_theta)
        best_score = self.kept_score(improved, score, last.best_score)
        alpha = self.next_alpha(improved, last.alpha, settings)
        return Iteration(candidate, score, improved, best_theta, best_score, alpha)

    def noise(self, settings: Settings, alpha: float, done: int, draws: Draws) -> Array:
        width = self.model[step_stages.schedule](alpha, done, settings.n_iter)
        return self.model[stages.noise](settings.n_params, width, drawn_for(Role.NOISE, draws))

    def goes_on(self, settings: Settings, done: int, stale: int, best_score: float) -> bool:
        """`stale` counts the iterations since the last improvement."""
        model = self.model
        can_be_solved = model[step_stages.start_can_solve]() or done > 0
        if (can_be_solved and model[step_stages.is_solved](best_score)) or model[
            step_stages.stops_after
        ](stale):
            return False
        return done < model[step_stages.n_iterations](settings.n_iter)

    def search(self, evaluate: Scorer, settings: Settings, draws: Draws) -> list[Iteration]:
        """The start, then each iteration. The last one's best θ is the result."""
        start = self.model[stages.start](settings.n_params, draws)
        score = self.model[stages.start_score](evaluate, start)
        if score == -math.inf and not settings.n_iter:
            raise Undetermined("nothing is scored")
        first = self.begin(start, score, settings)
        if settings.heat is None:
            *earlier, last = self.annealed(evaluate, first, settings, draws)
        else:
            *earlier, last = self.metropolis(evaluate, first, settings, settings.heat, draws)
        return [*earlier, last._replace(best_theta=self.model[stages.result](last))]

    def annealed(
        self, evaluate: Scorer, last: Iteration, settings: Settings, draws: Draws
    ) -> Iterator[Iteration]:
        model, done, stale = self.model, 0, 0
        is_aliased = model[stages.best_is_the_next_candidate]()
        while (goes_on := self.goes_on(settings, done, stale, last.best_score)) or is_aliased:
            candidate = model[stages.centre](last) + self.noise(settings, last.alpha, done, draws)
            candidate = model[stages.bounded](candidate)
            if is_aliased and stale == 0:
                last = last._replace(best_theta=candidate)
            if not goes_on:  # code with that alias perturbs once more, after its last score
                break
            yield last
            score, best_score = model[stages.scored](evaluate, candidate, last)
            last = self.consider(last._replace(best_score=best_score), candidate, score, settings)
            done, stale = done + 1, 0 if last.accepted else stale + 1
        yield last

    def metropolis(
        self, evaluate: Scorer, last: Iteration, settings: Settings, heat: Heat, draws: Draws
    ) -> Iterator[Iteration]:
        model, done, stale = self.model, 0, 0
        current, current_score = last.candidate, last.score
        temperature = model[metropolis_stages.first_temperature](*heat)
        while self.goes_on(settings, done, stale, last.best_score):
            yield last
            centre = model[metropolis_stages.centre](current, last.best_theta)
            candidate = model[stages.bounded](
                centre + self.noise(settings, last.alpha, done, draws)
            )
            new = self.consider(last, candidate, evaluate(candidate), settings)

            gain = model[metropolis_stages.gain](new.score, current_score, last.best_score)
            felt = model[metropolis_stages.felt](
                temperature, heat.temperature, done, settings.n_iter
            )
            for_acceptance = drawn_for(Role.ACCEPTANCE, draws, gain / felt if felt else 0.0)
            accepted = model[metropolis_stages.accepts](gain, felt, for_acceptance)
            if accepted:
                current = candidate if model[metropolis_stages.moves](gain) else current
                current_score = model[metropolis_stages.current_score](new.score, current_score)

            is_a_success = model[metropolis_stages.shrinks](new.accepted, accepted)
            alpha = self.next_alpha(is_a_success, last.alpha, settings)
            temperature = model[metropolis_stages.cooled](temperature, heat.cooling, accepted)
            done, stale = done + 1, 0 if new.accepted else stale + 1
            last = new._replace(accepted=accepted, alpha=alpha)
        yield last._replace(
            best_theta=model[metropolis_stages.result](current, last.best_theta),
            best_score=model[metropolis_stages.result_score](current_score, last.best_score),
        )


def scripted_climb(
    model: Model, given: Record, draws: Draws
) -> tuple[ScriptedScores, list[Iteration]]:
    scores = ScriptedScores(given.scores)
    return scores, model.part(Climb).search(scores, Settings.of(given), draws)


def cartpole_climb(
    model: Model, given: Record, draws: Draws
) -> tuple[EpisodeScores, list[Iteration]]:
    settings = Settings.of(given)
    alpha, decay = (
        model[stages.passed_alpha](settings.alpha),
        model[stages.passed_decay](settings.decay),
    )
    settings = settings._replace(alpha=alpha, decay=decay)
    if settings.heat is not None:
        temperature = model[metropolis_stages.passed_temperature](settings.heat.temperature)
        settings = settings._replace(heat=Heat(temperature, settings.heat.cooling))
    n_episodes = int(model[stages.passed_episodes](given.n_eval_episodes))
    scores = EpisodeScores(model, n_episodes, draws)
    return scores, model.part(Climb).search(scores, settings, draws)
