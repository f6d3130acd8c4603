"""The stages of a climb: start → noise → acceptance → result.

The Metropolis search shares all but `centre`.
"""

import math

import numpy as np

from rlref.conformance.subjects.shared.draws import normal_value
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.annealing import Iteration, perturbation
from rlref.core.notation import Array
from rlref.core.policy import Scorer
from rlref.core.randomness import Draws

WIDTH = Parameter(0.01, 20, (1, 2))


@Stage
def start(n_params: int, rng: Draws) -> Array:
    return np.zeros(n_params)


@start.choice_of(
    WIDTH, "ANN-1", "the search starts at a random point, uniform over a width of {} around 0"
)
def uniform_start(width: float, n_params: int, rng: Draws) -> Array:
    return perturbation(n_params, width, rng)


@start.choice_of(
    Parameter(1e-5, 20, (1, 1e-4)),
    "ANN-1",
    "the search starts at a random point, uniform from 0 to {}",
)
def positive_start(width: float, n_params: int, rng: Draws) -> Array:
    return np.array([rng.random() * width for _ in range(n_params)])


@start.choice_of(WIDTH, "ANN-1", "the search starts at a random point, normal with deviation {}")
def normal_start(deviation: float, n_params: int, rng: Draws) -> Array:
    return np.array([normal_value(rng) * deviation for _ in range(n_params)])


@start.choice_of(
    Parameter(-10, 10, (1,)), "ANN-1", "the search starts with every weight at {}, not 0"
)
def start_at(weight: float, n_params: int, rng: Draws) -> Array:
    return np.full(n_params, float(weight))


@Stage
def start_score(evaluate: Scorer, theta: Array) -> float:
    return evaluate(theta)


@start_score.choice("ANN-1", "the start is never scored, so the first candidate always wins")
def start_never_scored(evaluate: Scorer, theta: Array) -> float:
    return -math.inf


@start_score.bug("ANN-1", "the start is never scored, and the best score starts at 0; score it")
def start_counted_as_zero(evaluate: Scorer, theta: Array) -> float:
    return 0.0


@Stage
def first_best_score(score: float) -> float:
    return score


@first_best_score.bug(
    "ANN-1",
    "the best score starts no lower than 0; it is the start's score, even if that is negative",
)
def best_score_starts_at_zero(score: float) -> float:
    return max(score, 0.0)


@first_best_score.bug("ANN-1", "the start is scored, but the best score starts at -infinity")
def start_score_dropped(score: float) -> float:
    return -math.inf


@first_best_score.bug("ANN-1", "the start is scored, but the best score starts at 0")
def start_score_taken_as_zero(score: float) -> float:
    return 0.0


noise = Stage(perturbation)


@noise.bug("ANN-2", "the noise is u * alpha; centre it as (u - 0.5) * alpha")
def noise_not_centred(n_params: int, alpha: float, rng: Draws) -> Array:
    return np.array([rng.random() * alpha for _ in range(n_params)])


@noise.choice_of(
    Parameter(0.01, 20, (2,)), "ANN-2", "the noise is uniform over a width of {} alpha, not alpha"
)
def noise_width(width: float, n_params: int, alpha: float, rng: Draws) -> Array:
    return perturbation(n_params, width * alpha, rng)


@noise.choice_of(
    Parameter(0.01, 20, (1, 0.5)),
    "ANN-2",
    "the noise is Gaussian with deviation {} alpha, not uniform",
)
def noise_gaussian(deviation: float, n_params: int, alpha: float, rng: Draws) -> Array:
    return np.array([normal_value(rng) * deviation * alpha for _ in range(n_params)])


@noise.choice(
    "ANN-2",
    "the noise is (0.5 - u) alpha, the mirror image of the clause's",
    keeps_distributions=True,
)
def noise_mirrored(n_params: int, alpha: float, rng: Draws) -> Array:
    return -perturbation(n_params, alpha, rng)


@noise.bug("ANN-2", "the noise is u alpha - 0.5; bracket it as (u - 0.5) alpha")
def noise_unbracketed(n_params: int, alpha: float, rng: Draws) -> Array:
    return np.array([rng.random() * alpha - 0.5 for _ in range(n_params)])


@noise.bug("ANN-2", "one draw moves every coordinate; each takes its own")
def noise_shared_by_coordinates(n_params: int, alpha: float, rng: Draws) -> Array:
    return perturbation(1, alpha, rng).repeat(n_params)


@Stage
def centre(last: Iteration) -> Array:
    """In the annealed search."""
    return last.best_theta


@centre.bug(
    "ANN-2", "each candidate is drawn around the last one, accepted or not; draw it around the best"
)
def walks_from_the_last_candidate(last: Iteration) -> Array:
    return last.candidate


@centre.choice("ANN-2", "every candidate is drawn around 0, which is random search")
def random_search(last: Iteration) -> Array:
    return np.zeros_like(last.best_theta)


@Stage
def bounded(candidate: Array) -> Array:
    return candidate


@bounded.choice_of(
    Parameter(0.05, 100, (1, 2, 5, 10)), "ANN-2", "a candidate's weights are clipped to +-{}"
)
def candidate_clip(limit: float, candidate: Array) -> Array:
    return candidate.clip(-limit, limit)


@Stage
def scored(evaluate: Scorer, candidate: Array, last: Iteration) -> tuple[float, float]:
    """The candidate's score, and the best one's."""
    return evaluate(candidate), last.best_score


@scored.choice("ANN-3", "the best is scored again in each iteration, before the candidate")
def best_scored_again_first(
    evaluate: Scorer, candidate: Array, last: Iteration
) -> tuple[float, float]:
    best_score = evaluate(last.best_theta)
    return evaluate(candidate), best_score


@scored.choice("ANN-3", "the best is scored again in each iteration, after the candidate")
def best_scored_again(evaluate: Scorer, candidate: Array, last: Iteration) -> tuple[float, float]:
    return evaluate(candidate), evaluate(last.best_theta)


best_is_the_next_candidate = constant(False)


@best_is_the_next_candidate.bug(
    "ANN-3",
    "the best is an alias of the candidate, which is then perturbed in place; keep a copy",
)
def best_perturbed_in_place() -> bool:
    return True


@Stage
def improves(score: float, best_score: float) -> bool:
    return score > best_score


@improves.choice(
    "ANN-3",
    "a tie is accepted, where the clause needs a strictly higher score",
    cost="It barely moves the share of runs that solve CartPole.",
)
def ties_accepted(score: float, best_score: float) -> bool:
    return score >= best_score


@improves.bug("ANN-3", "a tie at a score of 500 is accepted; no tie is")
def ties_accepted_at_500(score: float, best_score: float) -> bool:
    return score > best_score or score == best_score == 500


@improves.bug_of(
    Parameter(1e-12, 100, (1e-6, 1e-3, 1e-9, 0.01, 0.1, 0.5, 1), is_smooth=False),
    "ANN-3",
    "a candidate must win by a margin of about {}; any strictly higher score is accepted",
)
def acceptance_margin(margin: float, score: float, best_score: float) -> bool:
    return score > best_score + margin


@improves.bug("ANN-3", "a lower score is accepted; the search must maximise")
def search_minimises(score: float, best_score: float) -> bool:
    return score < best_score


@Stage
def kept_score(improved: bool, score: float, best_score: float) -> float:
    return score if improved else best_score


@kept_score.bug("ANN-3", "a rejected candidate's score replaces the best score; keep the best")
def best_score_overwritten(improved: bool, score: float, best_score: float) -> float:
    return score


@kept_score.bug(
    "ANN-3", "the best score is never raised, so candidates are compared with the start's"
)
def best_score_stale(improved: bool, score: float, best_score: float) -> float:
    return best_score


@Stage
def kept_theta(improved: bool, candidate: Array, best_theta: Array) -> Array:
    return candidate if improved else best_theta


@kept_theta.bug(
    "ANN-3",
    "a rejected candidate becomes the best theta, as when the best is perturbed in place; copy it",
)
def best_is_an_alias(improved: bool, candidate: Array, best_theta: Array) -> Array:
    return candidate


@Stage
def result(last: Iteration) -> Array:
    return last.best_theta


@result.bug("ANN-5", "the last candidate is returned; return the best")
def last_candidate_returned(last: Iteration) -> Array:
    return last.candidate


# What a search on CartPole passes on to its scorer and its search.


@Stage
def passed_episodes(n_eval_episodes: int) -> int:
    return n_eval_episodes


fixed_episodes = passed_episodes.set_to(
    "episode-count-ignored",
    Parameter(1, 100, (10, 1, 3, 5), is_whole=True),
    "ANN-6",
    "n_eval_episodes is ignored, and {} are always played",
    is_choice=False,
)


@Stage
def passed_alpha(alpha: float) -> float:
    return alpha


fixed_alpha = passed_alpha.set_to(
    "step-size-not-passed-on",
    Parameter(0.01, 10, (1,)),
    "ANN-6",
    "alpha is ignored, and the search always starts from {}",
    is_choice=False,
)


@Stage
def passed_decay(decay: float) -> float:
    return decay


@passed_decay.bug("ANN-6", "a decay of 0 is replaced by the default, as with `decay or 0.9`")
def zero_decay_taken_as_unset(decay: float) -> float:
    return decay or 0.9
