"""Long runs of the searches, and short ones with long or telling episodes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.subjects.cartpole.known_episodes import (
    LEAVES_THE_TRACK_LATE,
    OUTLASTS,
    OUTLASTS_BY_FAR,
    STAYS_ON_THE_TRACK,
)
from rlref.conformance.subjects.cartpole.landings import on_a_knife_edge, on_the_limits
from rlref.conformance.subjects.searches.cross_entropy.operations import normal_draws
from rlref.conformance.subjects.searches.operations import any_scores, scores_with_plateaus
from rlref.conformance.subjects.shared.error_bounds import require_clear_episodes
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.long_runs import Alternatives, Run, Source, sources
from rlref.conformance.subjects.shared.operation import TooClose
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.core.annealing import begin, consider, perturb
from rlref.core.metropolis import metropolis_accepts
from rlref.core.policy import evaluate_policy
from rlref.core.randomness import Tape

MOST_CANDIDATES = 400
SOONEST_FALL = 31 / 32  # the start from which θ = 0 scores least


def scripted_climbs(*heat: float) -> Iterator[Alternatives]:
    inputs = 2, 1000, 1, 0.9, *heat, scores_with_plateaus(1001)
    yield (Run(inputs, source.draws(499)) for source in sources())


def slow_climb(inputs: Sequence[Any], improving: set[int], source: Source) -> Run:
    """Candidates with short episodes, which beat the best in just these iterations."""
    n_iter, n_episodes, alpha, decay, *heat = inputs
    temperature, cooling = heat or (0, 1)

    def starts() -> list[float]:
        return [u for _ in range(n_episodes) for u in source.start()]

    draws, current = starts(), np.zeros(4)
    current_score = evaluate_policy("CartPole-v1", current, n_episodes, draws)
    last = begin(current, current_score, alpha)
    for k in range(1, n_iter + 1):
        for _ in range(MOST_CANDIDATES):
            noise, resets = source.draws(4), starts()
            candidate = perturb(current, last.alpha, Tape(noise))
            score = evaluate_policy("CartPole-v1", candidate, n_episodes, resets)
            if (score > last.best_score) == (k in improving) and score < last.best_score + 4:
                with suppress(TooClose):
                    require_clear_episodes(list(candidate), 1e-3, n_episodes, Tape(resets), FLOAT32)
                    break
        acceptance = source.draws(1) if temperature else []
        last = consider(last, candidate, score, decay)
        if metropolis_accepts(score - current_score, temperature, Tape(acceptance)):
            current, current_score = candidate, score
        temperature *= cooling
        draws += noise + resets + acceptance
    return Run(inputs, draws if last.accepted else ())


class Entrant(NamedTuple):
    theta: Sequence[float]
    start: float


def contests() -> Iterator[list[tuple[Entrant, Entrant]]]:
    """Pairs of candidates that a wrong limit of time or place would rank wrongly."""
    for pair in (LEAVES_THE_TRACK_LATE, OUTLASTS), (OUTLASTS, OUTLASTS_BY_FAR):
        first, second = (Entrant([w / 4 for w in known.theta], known.start) for known in pair)
        yield [(first, second)]
    for landings in (*on_the_limits(), *on_a_knife_edge(6)):
        yield [
            (Entrant([w / 2 for w in each.theta], each.start), Entrant(each.theta, each.rival))
            for each in landings
        ]


def climb_past(first: Entrant, second: Entrant, heat: Sequence[float]) -> Run:
    acceptance = [0.5] if heat else []
    to_first = [0.5 + weight / 8 for weight in first.theta]
    onward = [0.5 + (b - a) / 8 for a, b in zip(first.theta, second.theta, strict=True)]
    draws = [SOONEST_FALL] * 4 + to_first + [first.start] * 4 + acceptance
    return Run((2, 1, 8, 1, *heat), draws + onward + [second.start] * 4 + acceptance)


def climb_past_all_but_solved(heat: Sequence[float]) -> Run:
    """A candidate that scores over 495, and then one that scores 500."""
    first, second = ([w / 4 for w in known.theta] for known in (STAYS_ON_THE_TRACK, OUTLASTS))
    acceptance = [0.5] if heat else []
    draws = [SOONEST_FALL] * 80 + [0.5 + weight / 8 for weight in first]
    draws += [STAYS_ON_THE_TRACK.start] * 76 + [LEAVES_THE_TRACK_LATE.start] * 4 + acceptance
    draws += [0.5 + (b - a) / 8 for a, b in zip(first, second, strict=True)]
    return Run((2, 20, 8, 1, *heat), draws + [OUTLASTS.start] * 80 + acceptance)


def generation_of(first: Entrant, second: Entrant) -> Run:
    normals = normal_draws([*first.theta, *second.theta], 1)
    return Run((1, 2, 1, 1, 0, 25), normals + [first.start] * 4 + [second.start] * 4)


def cartpole_climbs(*heat: float) -> Iterator[Alternatives]:
    yield (slow_climb((80, 10, 1, 0.9, *heat), {1, 9, 45, 80}, s) for s in sources())
    yield (slow_climb((300, 1, 1, 0.9, *heat), {1, 3, 300}, s) for s in sources())
    yield [climb_past_all_but_solved(heat)]
    yield from ([climb_past(*pair, heat) for pair in pairs] for pairs in contests())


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
    yield [Run((50, 200, 40, 1, 0.5, 60), toppling_generation(200, Source(0)))]
    yield from ([generation_of(*pair) for pair in pairs] for pairs in contests())
