"""The stages that the Metropolis search adds to a climb: centre → acceptance → cooling → result."""

import math

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.metropolis import metropolis_accepts
from rlref.core.notation import Array
from rlref.core.randomness import Draws
from rlref.core.softmax import softmax_prob_right

accepts = Stage(metropolis_accepts)


@accepts.bug("MET-1", "every loss is accepted, as with exp(-gain / T); the chance is exp(gain / T)")
def boltzmann_sign(gain: float, temperature: float, rng: Draws) -> bool:
    return metropolis_accepts(gain, temperature, rng) or temperature > 0


@accepts.bug("MET-1", "the gain is multiplied by T; divide it by T")
def temperature_multiplies(gain: float, temperature: float, rng: Draws) -> bool:
    return metropolis_accepts(gain, 1 / temperature if temperature else 0.0, rng)


@accepts.choice(
    "MET-1",
    "no draw is taken after a gain, where the clause takes one in every iteration",
    keeps_distributions=True,
)
def draw_only_on_a_loss(gain: float, temperature: float, rng: Draws) -> bool:
    return gain > 0 or metropolis_accepts(gain, temperature, rng)


@accepts.choice(
    "MET-1",
    "no draw is taken after a gain or a tie, and a tie is always accepted",
    keeps_distributions=True,
)
def draw_only_on_a_true_loss(gain: float, temperature: float, rng: Draws) -> bool:
    return gain > 0 or (
        temperature > 0 and (gain == 0 or metropolis_accepts(gain, temperature, rng))
    )


@accepts.choice("MET-1", "a gain or a tie is accepted with no draw, at temperature 0 too")
def ties_accepted_without_a_draw(gain: float, temperature: float, rng: Draws) -> bool:
    return gain >= 0 or metropolis_accepts(gain, temperature, rng)


@accepts.choice("MET-1", "any move is accepted with chance 1 / (1 + exp(-gain / T)), Barker's rule")
def barker_acceptance(gain: float, temperature: float, rng: Draws) -> bool:
    if temperature == 0:
        return gain > 0
    return rng.random() < softmax_prob_right((0.0, gain / temperature))


@accepts.bug("MET-1", "a loss is accepted when the draw is above exp(gain / T); it must be below")
def acceptance_inverted(gain: float, temperature: float, rng: Draws) -> bool:
    is_below = metropolis_accepts(gain, temperature, rng)
    return gain > 0 or (temperature > 0 and not is_below)


@accepts.choice("MET-1", "a draw is taken even at temperature 0", keeps_distributions=True)
def draws_even_when_cold(gain: float, temperature: float, rng: Draws) -> bool:
    if temperature == 0:
        rng.random()
    return metropolis_accepts(gain, temperature, rng)


@Stage
def gain(score: float, current_score: float, best_score: float) -> float:
    """`best_score` is the one before this candidate."""
    return score - current_score


@gain.bug("MET-1", "the gain is measured from the best score; measure it from the current one")
def loss_measured_from_the_best(score: float, current_score: float, best_score: float) -> float:
    return score - best_score


@Stage
def moves(gain: float) -> bool:
    """Whether the current point follows the current score to an accepted candidate."""
    return True


@moves.bug(
    "MET-1", "an accepted worse move changes the current score but not the point; change both"
)
def worse_move_not_kept(gain: float) -> bool:
    return gain > 0


@Stage
def shrinks(improved: bool, accepted: bool) -> bool:
    """What the step size takes for a success."""
    return improved


@shrinks.choice("MET-3", "alpha decays on every accepted move, not only on a new best")
def decays_on_any_acceptance(improved: bool, accepted: bool) -> bool:
    return accepted


@Stage
def current_score(score: float, last_score: float) -> float:
    """After an acceptance."""
    return score


@current_score.bug(
    "MET-1", "an accepted move changes the current point but not its score; change both"
)
def current_score_stale(score: float, last_score: float) -> float:
    return last_score


@Stage
def cooled(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature * cooling


@cooled.choice("MET-2", "T falls only on acceptance, not after every iteration")
def cools_only_on_acceptance(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature * cooling if accepted else temperature


@cooled.bug("MET-2", "T never falls; multiply it by cooling after every iteration")
def never_cools(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature


@cooled.bug_of(
    Parameter(0.05, 0.9999, (0.95,)), "MET-2", "cooling is ignored, and {} is always used"
)
def cooling_ignored(fixed: float, temperature: float, cooling: float, accepted: bool) -> float:
    return temperature * fixed


@cooled.choice("MET-2", "T falls only on a rejection, not after every iteration")
def cools_only_on_rejection(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature if accepted else temperature * cooling


@Stage
def felt(temperature: float, first: float, done: int, n_iter: int) -> float:
    """The temperature that acceptance uses."""
    return temperature


@felt.choice_of(
    Parameter(1e-12, 5, (1e-8, 1e-3, 0.01, 0.1, 0.5, 1), is_smooth=False),
    "MET-2",
    "T is kept at about {} or more",
)
def least_temperature(
    least: float, temperature: float, first: float, done: int, n_iter: int
) -> float:
    return max(temperature, least)


@felt.choice_of(
    Parameter(1e-12, 5, (1e-8, 1e-3, 0.01, 0.1, 0.5, 1), is_smooth=False),
    "MET-2",
    "cooling stops at a T of about {}",
)
def cooling_stops_at(
    least: float, temperature: float, first: float, done: int, n_iter: int
) -> float:
    return max(temperature, least) if done else temperature


@felt.choice("MET-2", "T falls in a straight line to 0 over the run")
def cools_linearly(temperature: float, first: float, done: int, n_iter: int) -> float:
    return first * (1 - done / n_iter)


@felt.choice("MET-2", "T in iteration k is the first T divided by k")
def cools_harmonically(temperature: float, first: float, done: int, n_iter: int) -> float:
    return first / (done + 1)


@felt.choice("MET-2", "T in iteration k is the first T divided by ln(k + 1)")
def cools_logarithmically(temperature: float, first: float, done: int, n_iter: int) -> float:
    return first / math.log(done + 2)


@Stage
def first_temperature(temperature: float, cooling: float) -> float:
    return temperature


@first_temperature.bug(
    "MET-2", "T is cooled before the first iteration; cool it at the end of each"
)
def cools_before_use(temperature: float, cooling: float) -> float:
    return temperature * cooling


@Stage
def centre(current: Array, best_theta: Array) -> Array:
    return current


@centre.bug("MET-3", "candidates are drawn around the best point; draw them around the current one")
def walks_from_the_best(current: Array, best_theta: Array) -> Array:
    return best_theta


@Stage
def result(current: Array, best_theta: Array) -> Array:
    return best_theta


@result.bug("MET-3", "the current point is returned; return the best")
def current_point_returned(current: Array, best_theta: Array) -> Array:
    return current


@Stage
def result_score(current_score: float, best_score: float) -> float:
    return best_score


@result.bug(
    "MET-3",
    "the current point and its score are returned; return the best",
    along_with={result_score: lambda current_score, best_score: current_score},
)
def current_point_and_score_returned(current: Array, best_theta: Array) -> Array:
    return current


@Stage
def passed_temperature(temperature: float) -> float:
    """What `metropolis_annealing` passes on to its search."""
    return temperature


@passed_temperature.bug(
    "MET-4", "on CartPole the search runs at temperature 0; pass the temperature on"
)
def temperature_not_passed_on(temperature: float) -> float:
    return 0.0
