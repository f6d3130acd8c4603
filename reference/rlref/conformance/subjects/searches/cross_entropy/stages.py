"""The stages of the cross-entropy method after its sampling: elites → refit → stopping → result."""

import math
from collections.abc import Sequence

import numpy as np

from rlref.conformance.subjects.shared.error_bounds import Undetermined
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.cross_entropy import (
    Generation,
    refit,
    select_elites,
)
from rlref.core.notation import Array

elites = Stage(select_elites)


@elites.bug("CEM-3", "the lowest scores are kept; keep the highest")
def worst_kept(candidates: Array, scores: Array, n_elite: int) -> Array:
    return select_elites(candidates, -scores, n_elite)


@elites.choice(
    "CEM-3",
    "ties go to the later candidate, as when an ascending sort is reversed",
    is_incidental=True,
)
def ties_go_to_the_later(candidates: Array, scores: Array, n_elite: int) -> Array:
    return select_elites(candidates[::-1], scores[::-1], n_elite)


@elites.choice(
    "CEM-3",
    "ties are not always broken for the earlier candidate, as with a library's unstable sort",
    cost="A run with a tie at the edge of its elites is then not judged.",
    is_incidental=True,
)
def ties_in_any_order(candidates: Array, scores: Array, n_elite: int) -> Array:
    ranked = np.sort(scores)[::-1]
    if n_elite < len(scores) and ranked[n_elite - 1] == ranked[n_elite]:
        raise Undetermined("the elites depend on how a tie is broken")
    return select_elites(candidates, scores, n_elite)


@elites.choice("CEM-3", "every candidate that ties with the last elite is kept too")
def ties_enlarge_the_elite(candidates: Array, scores: Array, n_elite: int) -> Array:
    least = np.sort(scores)[::-1][:n_elite][-1]
    return select_elites(candidates, scores, int((scores >= least).sum()))


@Stage
def elite_count(n_elite: int, population: int) -> int:
    return n_elite


@elite_count.bug(
    "CEM-3", "a fifth of the population is kept, or all of it if that rounds to 0; keep n_elite"
)
def zero_elites_selects_all(n_elite: int, population: int) -> int:
    return population // 5 or population


@elite_count.bug("CEM-3", "n_elite + 1 candidates are kept")
def one_elite_more(n_elite: int, population: int) -> int:
    return n_elite + 1


@elite_count.bug("CEM-3", "n_elite - 1 candidates are kept")
def one_elite_fewer(n_elite: int, population: int) -> int:
    return max(n_elite - 1, 1)


@elite_count.choice_of(
    Parameter(0.01, 0.9, (0.2, 0.1, 0.25, 0.5), is_smooth=False),
    "CEM-3",
    "a share of {} of the population is kept, and at least one, whatever n_elite is",
)
def elite_share(share: float, n_elite: int, population: int) -> int:
    return max(int(population * share), 1)


@Stage
def fit(elites: Array, last_mean: Array) -> tuple[Array, Array]:
    return refit(elites)


@fit.choice("CEM-4", "the deviation is measured from the last mean, not from the new one")
def deviation_about_the_last_mean(elites: Array, last_mean: Array) -> tuple[Array, Array]:
    mean, deviation = refit(elites)
    return mean, np.hypot(deviation, mean - last_mean)


@fit.choice("CEM-4", "the elites' median is taken in place of their mean")
def median_of_the_elites(elites: Array, last_mean: Array) -> tuple[Array, Array]:
    return np.median(elites, axis=0), refit(elites)[1]


@fit.choice("CEM-4", "one deviation, the mean of the coordinates', serves for all")
def one_deviation_for_all(elites: Array, last_mean: Array) -> tuple[Array, Array]:
    mean, deviation = refit(elites)
    return mean, np.full_like(deviation, deviation.mean())


@Stage
def correction(deviation: Array, n: int) -> Array:
    return deviation


@correction.choice(
    "CEM-4", "the variance is divided by n - 1, not n; one elite alone would give NaN"
)
def divisor_n_minus_one(deviation: Array, n: int) -> Array:
    return deviation * math.sqrt(n / (n - 1))


@correction.choice(
    "CEM-4", "the variance is divided by n - 1, not n, unless there is only one elite"
)
def divisor_n_minus_one_or_one(deviation: Array, n: int) -> Array:
    return deviation * math.sqrt(n / max(n - 1, 1))


@correction.bug("CEM-4", "the variance is kept as the deviation; take its root")
def variance_kept_as_deviation(deviation: Array, n: int) -> Array:
    return deviation * deviation


NEW_SHARE = Parameter(0.02, 0.995, (0.5, 0.7, 0.8, 0.9))


@Stage
def next_mean(last: Array, fitted: Array) -> Array:
    return fitted


@next_mean.choice_of(NEW_SHARE, "CEM-4", "the mean is smoothed: the new fit has a weight of {}")
def mean_smoothing(share: float, last: Array, fitted: Array) -> Array:
    return share * fitted + (1 - share) * last


@Stage
def next_deviation(last: Array, fitted: Array) -> Array:
    return fitted


@next_deviation.choice("CEM-4", "only the mean is refitted; the deviation stays as it began")
def spread_never_refitted(last: Array, fitted: Array) -> Array:
    return last


@next_deviation.choice_of(
    NEW_SHARE, "CEM-4", "the deviation is smoothed: the new fit has a weight of {}"
)
def deviation_smoothing(share: float, last: Array, fitted: Array) -> Array:
    return share * fitted + (1 - share) * last


@next_deviation.choice_of(
    NEW_SHARE, "CEM-4", "the variance is smoothed: the new fit has a weight of {}"
)
def variance_smoothing(share: float, last: Array, fitted: Array) -> Array:
    return np.sqrt(share * fitted**2 + (1 - share) * last**2)


@Stage
def deviation_guard(deviation: Array) -> Array:
    return deviation


GUARD = Parameter(1e-10, 1, (0.01, 1e-3))


@deviation_guard.choice_of(GUARD, "CEM-4", "the deviation is kept at {} or more")
def deviation_floor(least: float, deviation: Array) -> Array:
    return np.maximum(deviation, least)


@deviation_guard.choice_of(GUARD, "CEM-4", "{} is added to the deviation after each refit")
def deviation_padding(padding: float, deviation: Array) -> Array:
    return deviation + padding


@deviation_guard.choice_of(GUARD, "CEM-4", "{} is added to the variance after each refit")
def variance_padding(padding: float, deviation: Array) -> Array:
    return np.sqrt(deviation * deviation + padding)


@deviation_guard.choice_of(GUARD, "CEM-4", "the variance is kept at {} or more")
def variance_floor(least: float, deviation: Array) -> Array:
    return np.maximum(deviation, math.sqrt(least))


@Stage
def n_generations(n_iter: int) -> int:
    return n_iter


@n_generations.bug("CEM-2", "the method runs n_iter - 1 iterations")
def one_generation_short(n_iter: int) -> int:
    return n_iter - 1


@n_generations.bug("CEM-2", "the method runs n_iter + 1 iterations")
def one_generation_more(n_iter: int) -> int:
    return n_iter + 1


@Stage
def stops_after(scores: Array, n_elite: int) -> bool:
    return False


SOLVED = Parameter(1, 1000, (475, 500, 195), is_smooth=False)


@stops_after.choice_of(
    SOLVED, "CEM-6 CEM-2", "the method stops once a population's mean score is {} or more"
)
def method_stops_at(enough: float, scores: Array, n_elite: int) -> bool:
    return bool(scores.mean() >= enough)


@stops_after.choice_of(
    SOLVED, "CEM-6 CEM-2", "the method stops once the elites' mean score is {} or more"
)
def method_stops_when_elites_reach(enough: float, scores: Array, n_elite: int) -> bool:
    return bool(np.sort(scores)[-n_elite:].mean() >= enough)


@stops_after.choice_of(SOLVED, "CEM-6 CEM-2", "the method stops once a candidate scores {} or more")
def method_stops_when_one_reaches(enough: float, scores: Array, n_elite: int) -> bool:
    return bool(scores.max() >= enough)


@Stage
def result(generations: Sequence[Generation]) -> Array:
    return generations[-1].mean


def best_of(generations: Sequence[Generation]) -> Array:
    candidates = np.concatenate([generation.candidates for generation in generations])
    scores = np.concatenate([generation.scores for generation in generations])
    return np.array(candidates[scores.argmax()] if len(scores) else generations[-1].mean)


@result.choice("CEM-6 CEM-4", "the last iteration's best candidate is returned, not the mean")
def best_candidate_returned(generations: Sequence[Generation]) -> Array:
    return best_of(generations[-1:])


@result.choice("CEM-6 CEM-4", "the best candidate of the whole run is returned, not the mean")
def best_candidate_ever_returned(generations: Sequence[Generation]) -> Array:
    return best_of(generations)
