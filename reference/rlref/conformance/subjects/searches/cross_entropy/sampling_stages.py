"""The stages of drawing a population: the first Gaussian → normal values → candidates."""

import math
from collections.abc import Callable

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.cross_entropy import standard_normal
from rlref.core.notation import Array
from rlref.core.randomness import Draws


@Stage
def first_deviation(deviation: float) -> float:
    return deviation


@first_deviation.bug("CEM-2", "the first deviation is taken as a variance")
def first_deviation_taken_as_variance(deviation: float) -> float:
    return math.sqrt(deviation)


first_mean = constant(0.0)
other_first_mean = first_mean.set_to(
    "mean-starts-at",
    Parameter(-10, 10, (1,)),
    "CEM-2",
    "the mean starts with every weight at {}, not 0",
)

normal = Stage(standard_normal)


@normal.choice("CEM-1", "the normal value uses the sine, not the cosine", keeps_distributions=True)
def normal_from_the_sine(rng: Draws) -> float:
    radius = math.sqrt(-2 * math.log(1 - rng.random()))
    return radius * math.sin(2 * math.pi * rng.random())


@normal.choice(
    "CEM-1",
    "the radius uses ln(u), which is infinite at u = 0, and not ln(1 - u)",
    keeps_distributions=True,
)
def normal_from_log_u(rng: Draws) -> float:
    radius = math.sqrt(-2 * math.log(rng.random()))
    return radius * math.cos(2 * math.pi * rng.random())


@normal.bug(
    "RAND-2",
    "with its own generator the port sums a few uniforms for a normal value, which lacks the tails",
)
def own_normal_from_three_uniforms(rng: Draws) -> float:
    return 2 * sum(rng.random() - 0.5 for _ in range(3))


@normal.choice("CEM-1", "the angle is drawn before the radius", keeps_distributions=True)
def normal_angle_drawn_first(rng: Draws) -> float:
    cosine = math.cos(2 * math.pi * rng.random())
    return math.sqrt(-2 * math.log(1 - rng.random())) * cosine


@normal.choice("CEM-1", "the radius uses ln(u), and the value the sine", keeps_distributions=True)
def normal_from_log_u_and_the_sine(rng: Draws) -> float:
    radius = math.sqrt(-2 * math.log(rng.random()))
    return radius * math.sin(2 * math.pi * rng.random())


@normal.choice("CEM-1", "the value is the sum of twelve draws less 6, which is only nearly normal")
def normal_from_twelve_draws(rng: Draws) -> float:
    return math.fsum(rng.random() for _ in range(12)) - 6


@normal.bug("CEM-1", "the radius lacks its factor 2; it is sqrt(-2 ln(1 - u))")
def normal_radius_halved(rng: Draws) -> float:
    return standard_normal(rng) / math.sqrt(2)


@Stage
def layout(normals: Array, population: int) -> Array:
    """The normal values, in the order drawn, as a row for each candidate."""
    return normals.reshape(population, -1)


@layout.choice(
    "CEM-2",
    "draws fill one coordinate of every candidate first, not each candidate in turn",
    keeps_distributions=True,
)
def population_drawn_by_coordinate(normals: Array, population: int) -> Array:
    return normals.reshape(-1, population).T


@Stage
def normals(normal: Callable[[Draws], float], n: int, rng: Draws) -> list[float]:
    return [normal(rng) for _ in range(n)]


@normals.choice(
    "CEM-2",
    "each pair of draws gives two normal values, by its cosine and its sine",
    keeps_distributions=True,
)
def normals_in_pairs(normal: Callable[[Draws], float], n: int, rng: Draws) -> list[float]:
    values: list[float] = []
    while len(values) < n:
        radius, angle = math.sqrt(-2 * math.log(1 - rng.random())), 2 * math.pi * rng.random()
        values += radius * math.cos(angle), radius * math.sin(angle)
    return values[:n]


@Stage
def bounded(candidates: Array) -> Array:
    return candidates


@bounded.choice_of(
    Parameter(0.05, 100, (1, 2, 5, 10)), "CEM-2", "the population's weights are clipped to +-{}"
)
def population_clip(limit: float, candidates: Array) -> Array:
    return candidates.clip(-limit, limit)


is_scored_as_drawn = constant(False)


@is_scored_as_drawn.choice(
    "CEM-6",
    "each candidate is scored as soon as it is drawn, and not after all are",
    keeps_distributions=True,
)
def candidates_scored_as_drawn() -> bool:
    return True


episodes_a_candidate: Stage[Callable[[], float]] = constant(1)
more_episodes = episodes_a_candidate.set_to(
    "episodes-a-candidate",
    Parameter(2, 100, (2, 3, 5, 10), is_whole=True),
    "CEM-6",
    "each candidate is scored on {} episodes, not one",
)
