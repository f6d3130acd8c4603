"""The stages that the Metropolis search adds to a climb: centre → acceptance → cooling → result."""

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.annealing import Iteration
from rlref.core.metropolis import metropolis_accepts
from rlref.core.notation import Array
from rlref.core.randomness import Draws

accepts = Stage(metropolis_accepts)


@accepts.bug("MET-1", "every loss is accepted, as with exp(-gain / T); the chance is exp(gain / T)")
def boltzmann_sign(gain: float, temperature: float, rng: Draws) -> bool:
    return metropolis_accepts(gain, temperature, rng) or temperature > 0


@accepts.bug("MET-1", "the gain is multiplied by T; divide it by T")
def temperature_multiplies(gain: float, temperature: float, rng: Draws) -> bool:
    return metropolis_accepts(gain, 1 / temperature if temperature else 0.0, rng)


@accepts.choice("MET-1", "no draw is taken after a gain; while T > 0 every iteration takes one")
def draw_only_on_a_loss(gain: float, temperature: float, rng: Draws) -> bool:
    return gain > 0 or metropolis_accepts(gain, temperature, rng)


@Stage
def current_score(accepted: Iteration) -> float:
    return accepted.score


@current_score.bug(
    "MET-1", "the gain is measured from the best score; measure it from the current one"
)
def loss_measured_from_the_best(accepted: Iteration) -> float:
    return accepted.best_score


@Stage
def cooled(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature * cooling


@cooled.choice("MET-2", "T falls only on acceptance; it falls after every iteration")
def cools_only_on_acceptance(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature * cooling if accepted else temperature


@cooled.bug("MET-2", "T never falls; multiply it by cooling after every iteration")
def never_cools(temperature: float, cooling: float, accepted: bool) -> float:
    return temperature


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
def passed_temperature(temperature: float) -> float:
    """What `metropolis_annealing` passes on to its search."""
    return temperature


@passed_temperature.bug(
    "MET-4", "on CartPole the search runs at temperature 0; pass the temperature on"
)
def temperature_not_passed_on(temperature: float) -> float:
    return 0.0
