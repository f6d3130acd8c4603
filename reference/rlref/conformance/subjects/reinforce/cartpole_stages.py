"""The stages of how a learner plays CartPole."""

from collections.abc import Callable, Sequence

from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.shared.draws import normal_value
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.cartpole import State
from rlref.core.notation import Vector
from rlref.core.randomness import Draws

Rows = Sequence[Sequence[float]]
ZERO_ROWS = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0)
SCALE = Parameter(1e-4, 10, (1, 0.1, 0.01))


def rows_of(weight: Callable[[], float]) -> Rows:
    return [[weight() for _ in range(4)] for _ in range(2)]


@Stage
def first_rows(rng: Draws) -> Rows:
    return ZERO_ROWS


@first_rows.choice_of(SCALE, "PG-3", "theta starts at random, uniform from 0 to {}")
def positive_first_theta(width: float, rng: Draws) -> Rows:
    return rows_of(lambda: rng.random() * width)


@first_rows.choice_of(SCALE, "PG-3", "theta starts at random, uniform over a width of {} around 0")
def uniform_first_theta(width: float, rng: Draws) -> Rows:
    return rows_of(lambda: (rng.random() - 0.5) * width)


@first_rows.choice_of(SCALE, "PG-3", "theta starts at random, normal with deviation {}")
def normal_first_theta(deviation: float, rng: Draws) -> Rows:
    return rows_of(lambda: normal_value(rng) * deviation)


@Stage
def stored(acted_on: Sequence[Vector], last: Vector) -> Sequence[Vector]:
    """The observations of an episode that are learned from."""
    return acted_on


@stored.bug("PG-3", "the run stores the observation after each action; store the one before")
def next_observations_stored(acted_on: Sequence[Vector], last: Vector) -> Sequence[Vector]:
    return [*acted_on[1:], last]


@Stage
def seen(observe: Callable[[State], State], state: State) -> State:
    return observe(state)


@seen.bug("PG-3", "the policy sees the float64 state; it must see the float32 observation")
def cartpole_learns_from_the_state(observe: Callable[[State], State], state: State) -> State:
    return state


@Stage
def first_count(last_count: int) -> int:
    """The count of steps with which an episode begins."""
    return 0


@Stage
def is_cut_off(truncated: bool, steps: int) -> bool:
    return truncated


@is_cut_off.choice_of(
    Parameter(1, LONGEST_EPISODE, (200,), is_whole=True),
    "PG-3",
    "the learner's episodes are cut off after {} steps",
)
def learner_episode_cap(cap: float, truncated: bool, steps: int) -> bool:
    return truncated or steps >= cap
