"""The stages of CartPole's start, and of what is observed of a state."""

from collections.abc import Callable, Sequence

from rlref.conformance.subjects.shared.draws import normal_value
from rlref.conformance.subjects.shared.numbers import Parameter, Value
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.cartpole import START_RANGE, State, cartpole_observe
from rlref.core.randomness import Draws

Ranges = tuple[tuple[float, float], ...]  # the lowest and the highest start of each component

start_ranges: Stage[Callable[[], Ranges]] = constant(((-START_RANGE, START_RANGE),) * 4)


@start_ranges.choice_of(
    Parameter(-10, 10, (0.04, 0.1, (0, 0.05)), sizes=(1, 2, 4, 8)),
    "CART-6",
    "the range of starts is {}, not 0.05 (one number is +-, two are the ends;"
    " four or eight give each component's)",
)
def start_range(value: Value) -> Ranges:
    numbers = value if isinstance(value, tuple) else (value,)
    if len(numbers) in (1, 4):
        ranges = tuple((-half, half) for half in numbers)
    else:
        ranges = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    return ranges * (4 // len(ranges))


def as_start_range(ranges: Ranges) -> Value:
    """The shortest way to write them."""
    distinct = ranges[:1] if len(set(ranges)) == 1 else ranges
    if all(low == -high for low, high in distinct):
        halves = tuple(high for _, high in distinct)
        return halves[0] if len(halves) == 1 else halves
    return tuple(end for ends in distinct for end in ends)


@Stage
def places(draws: Draws) -> Sequence[float]:
    """Each component's place in its range, from 0 to 1."""
    return draws.random(), draws.random(), draws.random(), draws.random()


@places.bug("CART-6", "the velocities start at 0; all four components are drawn")
def start_at_rest(draws: Draws) -> Sequence[float]:
    return draws.random(), 0.5, draws.random(), 0.5


@places.bug("CART-6", "one draw fills all four components; each takes its own")
def start_from_one_draw(draws: Draws) -> Sequence[float]:
    return [draws.random()] * 4


@places.bug(
    "CART-6",
    "the components are drawn last to first, as C may evaluate a call's arguments",
    keeps_distributions=True,
)
def start_drawn_backwards(draws: Draws) -> Sequence[float]:
    return places.default(draws)[::-1]


@places.choice("CART-6", "both positions are drawn before the velocities", keeps_distributions=True)
def start_positions_drawn_first(draws: Draws) -> Sequence[float]:
    x, theta, x_dot, theta_dot = places.default(draws)
    return x, x_dot, theta, theta_dot


@places.choice_of(
    Parameter(0.001, 1, (0.05, 0.025, 0.02, 0.01)),
    "CART-6",
    "starts are normal with deviation {}, not uniform",
)
def normal_starts(deviation: float, draws: Draws) -> Sequence[float]:
    return [0.5 + deviation * normal_value(draws) / (2 * START_RANGE) for _ in range(4)]


observation = Stage(cartpole_observe)


@observation.bug("CART-7", "the observation is the float64 state; round it to float32")
def observation_not_rounded(state: State) -> State:
    return state


@observation.bug(
    "CART-7", "the observation's x is clipped to the observation space's bounds; nothing is clipped"
)
def observation_clipped(state: State) -> State:
    x, x_dot, theta, theta_dot = state
    return cartpole_observe((min(max(x, -4.8), 4.8), x_dot, theta, theta_dot))
