"""The cross-entropy method, as a model's stages make it."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.subjects.searches.cross_entropy import stages
from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS, EpisodeScores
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

    def spread(self, t: int, deviation: Array) -> Array:
        """One row for all the candidates of iteration t, or a row for each."""
        model, given = self.model, self.given
        times = model[stages.clock](t, given.population)
        fading = given.extra_deviation, given.extra_iterations
        extra = np.array([[model[stages.extra](time, *fading)] for time in times])
        return model[stages.spread](deviation, extra)

    def sample(self, t: int, last: Generation, draws: Draws) -> Array:
        normal, population = self.model[stages.normal], self.given.population
        normals = np.array([normal(draws) for _ in range(population * self.n_params)])
        return last.mean + self.spread(t, last.deviation) * self.model[stages.layout](
            normals, population
        )

    def begin(self) -> Generation:
        mean, deviation = (
            np.zeros(self.n_params),
            np.full(self.n_params, float(self.given.deviation)),
        )
        return Generation(np.empty((0, self.n_params)), np.empty(0), mean, deviation)

    def refit(self, last: Generation, candidates: Array, scores: Array) -> Generation:
        model = self.model
        n_elite = model[stages.elite_count](self.given.n_elite, self.given.population)
        mean, fitted = model[stages.fit](model[stages.elites](candidates, scores, n_elite))
        return Generation(
            candidates, scores, mean, model[stages.next_deviation](last.deviation, fitted)
        )

    def search(self, evaluate: Scorer, draws: Draws) -> Iterator[Generation]:
        last = self.begin()
        yield last
        for t in range(self.model[stages.n_generations](self.given.n_iter)):
            candidates = self.sample(t, last, draws)
            scores = np.array([evaluate(candidate) for candidate in candidates])
            last = self.refit(last, candidates, scores)
            yield last

    def search_on_cartpole(self, scores: EpisodeScores) -> Iterator[Generation]:
        for generation in self.search(scores, scores.draws):
            yield generation
            if self.model[stages.stops_after](generation):
                return
