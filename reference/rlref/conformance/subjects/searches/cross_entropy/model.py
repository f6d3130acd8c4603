"""The cross-entropy method, as a model's stages make it."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from rlref.conformance.subjects.searches.cross_entropy import noise_stages, sampling_stages, stages
from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS, EpisodeScores
from rlref.conformance.subjects.shared.draws import Role, drawn_for
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.cross_entropy import Generation
from rlref.core.notation import Array
from rlref.core.policy import Scorer
from rlref.core.randomness import Draws


class CrossEntropy:
    """A search with the settings that a request gives."""

    def __init__(self, model: Model, given: Record) -> None:
        self.model, self.given = model, given
        self.n_params = getattr(given, "n_params", N_OBSERVATIONS)

    def extra(self, t: int) -> Array:
        """One row for all the candidates of iteration t, or a row for each."""
        given, extra = self.given, self.model[noise_stages.extra]
        times = self.model[noise_stages.clock](t, given.population)
        return np.array(
            [[extra(time, given.extra_deviation, given.extra_iterations)] for time in times]
        )

    def spread(self, t: int, deviation: Array) -> Array:
        return self.model[noise_stages.spread](deviation, self.extra(t))

    def normals(self, n: int, draws: Draws) -> Array:
        normal, normals = self.model[sampling_stages.normal], self.model[sampling_stages.normals]
        return np.array(normals(normal, n, drawn_for(Role.RADIUS, draws)))

    def sample(self, t: int, last: Generation, draws: Draws) -> Iterator[Array]:
        """Each candidate is drawn no later than it is asked for."""
        model, population = self.model, self.given.population
        rows: Iterable[Array]
        if model[sampling_stages.is_scored_as_drawn]():
            rows = (self.normals(self.n_params, draws) for _ in range(population))
        else:
            rows = model[sampling_stages.layout](
                self.normals(population * self.n_params, draws), population
            )
        for spread, normals in zip(itertools.cycle(self.spread(t, last.deviation)), rows):
            candidate = model[sampling_stages.bounded](last.mean + spread * normals)
            if not math.isfinite(sum(candidate.tolist())):
                raise OverflowError("a candidate is not finite")
            yield candidate

    def begin(self) -> Generation:
        mean = np.full(self.n_params, float(self.model[sampling_stages.first_mean]()))
        deviation = self.model[sampling_stages.first_deviation](float(self.given.deviation))
        return Generation(
            np.empty((0, self.n_params)), np.empty(0), mean, np.full_like(mean, deviation)
        )

    def episode_scores(self, draws: Draws) -> EpisodeScores:
        return EpisodeScores(
            self.model, int(self.model[sampling_stages.episodes_a_candidate]()), draws
        )

    def refit(self, t: int, last: Generation, candidates: Array, scores: Array) -> Generation:
        model = self.model
        n_elite = model[stages.elite_count](self.given.n_elite, self.given.population)
        elites = model[stages.elites](candidates, scores, n_elite)
        mean, deviation = model[stages.fit](elites, last.mean)
        deviation = model[stages.correction](deviation, len(elites))
        deviation = model[stages.next_deviation](last.deviation, deviation)
        deviation = model[noise_stages.widened](deviation, self.extra(t)[0])
        deviation = model[stages.deviation_guard](deviation)
        return Generation(candidates, scores, model[stages.next_mean](last.mean, mean), deviation)

    def search(self, evaluate: Scorer, draws: Draws) -> list[Generation]:
        """The starting Gaussian, and then each generation."""
        generations = [self.begin()]
        for t in range(self.model[stages.n_generations](self.given.n_iter)):
            scored = [(each, evaluate(each)) for each in self.sample(t, generations[-1], draws)]
            candidates, scores = map(np.array, zip(*scored, strict=True))
            generations.append(self.refit(t, generations[-1], candidates, scores))
            if self.model[stages.stops_after](scores, self.given.n_elite):
                break
        return generations

    def result(self, evaluate: Scorer, draws: Draws) -> Generation:
        generations = self.search(evaluate, draws)
        return generations[-1]._replace(mean=self.model[stages.result](generations))
