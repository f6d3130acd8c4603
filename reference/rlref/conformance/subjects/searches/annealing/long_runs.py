"""Long runs of the climbs, and short ones with long or telling episodes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.error_bounds import require_clear_episodes
from rlref.conformance.subjects.cartpole.known_episodes import (
    LEAVES_THE_TRACK_LATE,
    OUTLASTS,
    STAYS_ON_THE_TRACK,
)
from rlref.conformance.subjects.searches.annealing.model import Climb, Settings
from rlref.conformance.subjects.searches.contests import Entrant, contests
from rlref.conformance.subjects.searches.inputs import scores_with_plateaus
from rlref.conformance.subjects.shared.error_bounds import TooClose
from rlref.conformance.subjects.shared.long_runs import Alternatives, Run, Source, sources
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.core.annealing import perturbation
from rlref.core.metropolis import metropolis_accepts
from rlref.public.cartpole import evaluate_policy
from rlref.public.randomness import Tape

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
    climb, strictest = REFERENCE.part(Climb), Oracle(REFERENCE, FLOAT32)
    settings = Settings(len(current), n_iter, alpha, decay, heat=None)
    last = climb.begin(current, current_score, settings)
    for k in range(1, n_iter + 1):
        for _ in range(MOST_CANDIDATES):
            noise, resets = source.draws(4), starts()
            candidate = current + perturbation(4, last.alpha, Tape(noise))
            score = evaluate_policy("CartPole-v1", candidate, n_episodes, resets)
            if (score > last.best_score) == (k in improving) and score < last.best_score + 4:
                with suppress(TooClose):
                    require_clear_episodes(
                        list(candidate), 1e-3, n_episodes, Tape(resets), strictest
                    )
                    break
        acceptance = source.draws(1) if temperature else []
        last = climb.consider(last, candidate, score, settings)
        if metropolis_accepts(score - current_score, temperature, Tape(acceptance)):
            current, current_score = candidate, score
        temperature *= cooling
        draws += noise + resets + acceptance
    return Run(inputs, draws if last.accepted else ())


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


def cartpole_climbs(*heat: float) -> Iterator[Alternatives]:
    yield (slow_climb((80, 10, 1, 0.9, *heat), {1, 9, 45, 80}, s) for s in sources())
    yield (slow_climb((300, 1, 1, 0.9, *heat), {1, 3, 300}, s) for s in sources())
    yield [climb_past_all_but_solved(heat)]
    yield from ([climb_past(*pair, heat) for pair in pairs] for pairs in contests())
