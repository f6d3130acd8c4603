"""The stages of a climb: start → noise → acceptance → step size → result.

The Metropolis search shares those that make a candidate and keep the best.
"""

import numpy as np

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.annealing import Iteration, perturbation
from rlref.core.cross_entropy import standard_normal
from rlref.core.notation import Array
from rlref.core.policy import Scorer
from rlref.core.randomness import Draws


@Stage
def start_score(evaluate: Scorer, theta: Array) -> float:
    return evaluate(theta)


@start_score.choice(
    "ANN-1", "the start is never scored, so the first candidate always wins; score theta = 0 first"
)
def start_never_scored(evaluate: Scorer, theta: Array) -> float:
    return -1e300


@Stage
def first_best_score(score: float) -> float:
    return score


@first_best_score.bug(
    "ANN-1",
    "the best score starts no lower than 0; it is the start's score, even if that is negative",
)
def best_score_starts_at_zero(score: float) -> float:
    return max(score, 0.0)


noise = Stage(perturbation)


@noise.bug("ANN-2", "the noise is u * alpha; centre it as (u - 0.5) * alpha")
def noise_not_centred(n_params: int, alpha: float, rng: Draws) -> Array:
    return np.array([rng.random() * alpha for _ in range(n_params)])


@noise.bug("ANN-2", "the noise ranges over [-alpha, alpha]; it must range over [-alpha/2, alpha/2]")
def noise_twice_as_wide(n_params: int, alpha: float, rng: Draws) -> Array:
    return perturbation(n_params, 2 * alpha, rng)


@noise.choice(
    "ANN-2", "the noise is Gaussian; it must be uniform, from one draw for each coordinate"
)
def noise_gaussian(n_params: int, alpha: float, rng: Draws) -> Array:
    return np.array([standard_normal(rng) * alpha for _ in range(n_params)])


@noise.bug("ANN-2", "one draw moves every coordinate; each takes its own")
def noise_shared_by_coordinates(n_params: int, alpha: float, rng: Draws) -> Array:
    return perturbation(1, alpha, rng).repeat(n_params)


@Stage
def improves(score: float, best_score: float) -> bool:
    return score > best_score


@improves.bug("ANN-3", "a tie is accepted; only a strictly higher score is")
def ties_accepted(score: float, best_score: float) -> bool:
    return score >= best_score


@improves.bug(
    "ANN-3", "a candidate must win by a small margin; any strictly higher score is accepted"
)
def acceptance_needs_a_margin(score: float, best_score: float) -> bool:
    return score > best_score + 1e-6


@improves.bug("ANN-3", "a tie at a score of 500 is accepted; no tie is")
def ties_accepted_at_500(score: float, best_score: float) -> bool:
    return score > best_score or score == best_score == 500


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
def step_size(improved: bool, alpha: float, decay: float) -> float:
    return alpha * decay if improved else alpha


@step_size.choice("ANN-4", "alpha decays on every iteration; it decays only on acceptance")
def decay_on_every_iteration(improved: bool, alpha: float, decay: float) -> float:
    return alpha * decay


@step_size.choice("ANN-4", "alpha never decays; multiply it by decay on each acceptance")
def never_decays(improved: bool, alpha: float, decay: float) -> float:
    return alpha


@step_size.choice("ANN-4", "alpha grows on a rejection; a rejection leaves it as it is")
def grows_on_rejection(improved: bool, alpha: float, decay: float) -> float:
    return alpha * decay if improved else alpha / (decay or 1)


@step_size.bug("ANN-4", "decay is ignored, and 0.9 is always used")
def decay_ignored(improved: bool, alpha: float, decay: float) -> float:
    return step_size.default(improved, alpha, 0.9)


@step_size.bug("ANN-4", "alpha stops shrinking at 0.001; it has no floor")
def step_has_a_floor(improved: bool, alpha: float, decay: float) -> float:
    return max(step_size.default(improved, alpha, decay), min(alpha, 0.001))


@Stage
def goes_on(done: int, n_iter: int, best_score: float) -> bool:
    return done < n_iter


@goes_on.bug("ANN-5", "the search runs n_iter - 1 iterations; scoring the start is not one of them")
def one_iteration_short(done: int, n_iter: int, best_score: float) -> bool:
    return done < n_iter - 1


@goes_on.choice("ANN-5", "the search stops once it scores 500; it runs all n_iter iterations")
def stops_at_500(done: int, n_iter: int, best_score: float) -> bool:
    return done < n_iter and best_score < 500


@Stage
def result(last: Iteration) -> Array:
    return last.best_theta


@result.bug("ANN-5", "the last candidate is returned; return the best")
def last_candidate_returned(last: Iteration) -> Array:
    return last.candidate


# What `simulated_annealing` passes on to its scorer and its search.


@Stage
def passed_episodes(n_eval_episodes: int) -> int:
    return n_eval_episodes


@passed_episodes.bug("ANN-6", "n_eval_episodes is ignored, and 10 are always played")
def episode_count_ignored(n_eval_episodes: int) -> int:
    return 10


@Stage
def passed_alpha(alpha: float) -> float:
    return alpha


@passed_alpha.bug("ANN-6", "alpha is ignored, and the search always starts from 1")
def step_size_not_passed_on(alpha: float) -> float:
    return 1.0


@Stage
def passed_decay(decay: float) -> float:
    return decay


@passed_decay.bug("ANN-6", "a decay of 0 is replaced by the default, as with `decay or 0.9`")
def zero_decay_taken_as_unset(decay: float) -> float:
    return decay or 0.9
