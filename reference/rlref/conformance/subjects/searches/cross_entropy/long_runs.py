"""Long runs of the cross-entropy method, and short ones with long or telling episodes."""

from collections.abc import Iterator

from rlref.conformance.subjects.searches.contests import Entrant, contests
from rlref.conformance.subjects.searches.cross_entropy.inputs import normal_draws
from rlref.conformance.subjects.searches.inputs import any_scores
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.long_runs import Alternatives, Run, Source, sources


def generation_of(first: Entrant, second: Entrant) -> Run:
    normals = normal_draws([*first.theta, *second.theta], 1)
    return Run((1, 2, 1, 1, 0, 25), normals + [first.start] * 4 + [second.start] * 4)


def scripted_generations() -> Iterator[Alternatives]:
    scores = any_scores(seeded("population"), 10_000)
    for sizes, fading in ((1, 50, 200, 40), 25), ((1, 250, 16, 12), 400):
        script = scores[: sizes[1] * sizes[2]]
        yield (
            Run((*sizes, scale, scale / 2, fading, script), source.draws(1999))
            for scale in (1, 1 / 16)
            for source in sources()
        )


def toppling_generation(population: int, source: Source) -> list[float]:
    """Candidates that all push away from the way that the pole leans, and so fall at once."""
    small, negative = (0.24, 0.26), (0.42, 0.58)  # angles that make such normal values
    draws = []
    for _ in range(population):
        for angles in negative, small, negative, negative:
            draws += source.draws(1, 0.9) + source.draws(1, *angles)
    return draws + [u for _ in range(population) for u in source.start()]


def wandering_generations(n_iter: int, population: int, source: Source) -> list[float]:
    """The first goes so far among the policies that fall at once that the rest stay there."""
    draws = toppling_generation(population, source)
    for _ in range(n_iter - 1):
        draws += source.draws(8 * population, 0, 0.9)
        draws += [u for _ in range(population) for u in source.start()]
    return draws


def cartpole_generations() -> Iterator[Alternatives]:
    yield (
        Run((50, 10, 5, 2, extra, fading), wandering_generations(50, 10, source))
        for extra, fading in ((0.5, 25), (0.25, 100))
        for source in sources()
    )
    yield (Run((2, 200, 40, 1, 0.5, 25), toppling_generation(200, s)) for s in sources())
    for fading in 60, 25:
        yield [Run((50, 200, 40, 1, 0.5, fading), toppling_generation(200, Source(0)))]
    yield from ([generation_of(*pair) for pair in pairs] for pairs in contests())
