"""The stages that move CartPole's state: constants → accelerations → integration → bounds.

Each takes numbers, or arrays of them, so that whole traces can be judged at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Alternative, Stage, constant
from rlref.core.cartpole import (
    CART_MASS,
    FORCE,
    GRAVITY,
    HALF_LENGTH,
    POLE_MASS,
    ROD_INERTIA,
    TAU,
    to_float32,
)

Number = Any
Components = Any  # x, x_dot, theta, theta_dot


class Constants(NamedTuple):
    gravity: float
    force: float
    tau: float
    pole_mass: float
    total_mass: float
    half_length: float
    pole_mass_length: float
    rod_inertia: float


gravity = constant(GRAVITY)
force = constant(FORCE)
tau = constant(TAU)
pole_mass = constant(POLE_MASS)
cart_mass = constant(CART_MASS)
half_length = constant(HALF_LENGTH)
rod_inertia = constant(ROD_INERTIA)


def other_constant(
    stage: Stage[Any], name: str, what: str, ours: float, *usual: float
) -> Alternative:
    parameter = Parameter(ours / 30, ours * 30, usual, ours)
    return stage.set_to(
        name, parameter, "CART-1" if stage is tau else "CART-2", f"{what} is {{}}, not {ours:g}"
    )


other_gravity = other_constant(gravity, "gravity", "gravity", GRAVITY, 9.81, 10)
other_force = other_constant(force, "force", "the force", FORCE)
other_tau = other_constant(tau, "time-step", "the time step", TAU, 0.01)
other_pole_mass = other_constant(pole_mass, "pole-mass", "the pole's mass", POLE_MASS)
other_cart_mass = other_constant(cart_mass, "cart-mass", "the cart's mass", CART_MASS)
other_half_length = other_constant(
    half_length, "half-length", "the pole's half-length", HALF_LENGTH, 1
)
other_rod_inertia = rod_inertia.set_to(
    "inertia-factor", Parameter(0.3, 4), "CART-2", "the factor 4/3 is {}", is_choice=False
)


@gravity.bug("CART-2", "gravity is the float32 constant 9.8f in a float64 port")
def gravity_in_float32() -> float:
    return to_float32(GRAVITY)


@rod_inertia.bug("CART-2", "4/3 has become 1: it was dropped, or divided in integers")
def four_thirds_lost() -> float:
    return 1.0


@Stage
def pole_mass_length(pole_mass: float, half_length: float) -> float:
    return pole_mass * half_length


other_pole_mass_length = pole_mass_length.set_to(
    "pole-mass-length",
    Parameter(0.002, 3),
    "CART-2",
    "the pole's mass times its half-length is taken as {}, not as their product",
    is_choice=False,
)


@pole_mass_length.bug("CART-2", "pole mass and half-length are added (0.6), not multiplied (0.05)")
def pole_mass_and_length_added(pole_mass: float, half_length: float) -> float:
    return pole_mass + half_length


@Stage
def total_mass(pole_mass: float, cart_mass: float) -> float:
    return pole_mass + cart_mass


other_total_mass = total_mass.set_to(
    "total-mass",
    Parameter(0.2, 30),
    "CART-2",
    "the total mass is taken as {}, not as the sum of the two masses",
    is_choice=False,
)


@total_mass.bug("CART-2", "the two masses are multiplied (0.1), not added (1.1)")
def masses_multiplied(pole_mass: float, cart_mass: float) -> float:
    return pole_mass * cart_mass


@total_mass.bug(
    "CART-2", "the total mass is the cart's alone (1.0); it must include the pole's (1.1)"
)
def pole_mass_left_out_of_total(pole_mass: float, cart_mass: float) -> float:
    return cart_mass


@Stage
def direction(action: Number) -> Number:
    return 2 * action - 1


@direction.bug("CART-2", "the actions are swapped; 1 pushes right and 0 pushes left")
def actions_swapped(action: Number) -> Number:
    return 1 - 2 * action


@direction.bug("CART-2", "action 0 applies no force; it must push left with -10")
def left_pushes_nothing(action: Number) -> Number:
    return action


@Stage
def trigonometry(theta: Number, sin: Number, cos: Number) -> tuple[Number, Number]:
    """What the accelerations use, given the true sine and cosine."""
    return sin, cos


@trigonometry.bug(
    "CART-2", "sin(theta) is taken as theta and cos(theta) as 1; use the real functions"
)
def small_angle_approximation(theta: Number, sin: Number, cos: Number) -> tuple[Number, Number]:
    return theta, 1.0


@trigonometry.bug("CART-2", "the sine and the cosine are swapped")
def sine_and_cosine_swapped(theta: Number, sin: Number, cos: Number) -> tuple[Number, Number]:
    return cos, sin


@trigonometry.bug("CART-2", "the angle is converted from degrees; it is in radians already")
def angle_taken_as_degrees(theta: Number, sin: Number, cos: Number) -> tuple[Number, Number]:
    return np.sin(np.radians(theta)), np.cos(np.radians(theta))


@Stage
def centrifugal_term(pole_mass_length: float, theta_dot: Number, sin: Number) -> Number:
    return pole_mass_length * (theta_dot * theta_dot) * sin


@centrifugal_term.bug("CART-2", "temp lacks the centrifugal term, 0.05 theta_dot^2 sin(theta)")
def centrifugal_term_missing(pole_mass_length: float, theta_dot: Number, sin: Number) -> Number:
    return 0.0


@centrifugal_term.bug(
    "CART-2", "the centrifugal term is subtracted from the force; it must be added"
)
def centrifugal_term_negated(pole_mass_length: float, theta_dot: Number, sin: Number) -> Number:
    return -centrifugal_term.default(pole_mass_length, theta_dot, sin)


@centrifugal_term.bug("CART-2", "theta_dot is not squared in the centrifugal term")
def centrifugal_term_not_squared(pole_mass_length: float, theta_dot: Number, sin: Number) -> Number:
    return pole_mass_length * theta_dot * sin


@Stage
def denominator(c: Constants, cos: Number) -> Number:
    """That of the pole's acceleration."""
    return c.half_length * (c.rod_inertia - c.pole_mass * (cos * cos) / c.total_mass)


@denominator.bug(
    "CART-2",
    "the half-length multiplies only 4/3; it multiplies the whole of (4/3 - 0.1 c^2 / 1.1)",
)
def denominator_unbracketed(c: Constants, cos: Number) -> Number:
    return c.half_length * c.rod_inertia - c.pole_mass * (cos * cos) / c.total_mass


@denominator.bug("CART-2", "the total mass divides 4/3 too; it divides only 0.1 c^2")
def denominator_divided_whole(c: Constants, cos: Number) -> Number:
    return c.half_length * (c.rod_inertia - c.pole_mass * (cos * cos)) / c.total_mass


@denominator.bug("CART-2", "the denominator has the total mass where the pole's belongs: 4/3 - c^2")
def denominator_has_the_total_mass(c: Constants, cos: Number) -> Number:
    return c.half_length * (c.rod_inertia - cos * cos)


@denominator.bug("CART-2", "the cosine is not squared in the denominator")
def denominator_cosine_not_squared(c: Constants, cos: Number) -> Number:
    return c.half_length * (c.rod_inertia - c.pole_mass * cos / c.total_mass)


@denominator.bug("CART-2", "the denominator adds 0.1 c^2 / 1.1 to 4/3; it must subtract it")
def denominator_term_added(c: Constants, cos: Number) -> Number:
    return c.half_length * (c.rod_inertia + c.pole_mass * (cos * cos) / c.total_mass)


@denominator.bug("CART-2", "the denominator's 0.1 c^2 is not divided by the total mass")
def denominator_term_undivided(c: Constants, cos: Number) -> Number:
    return c.half_length * (c.rod_inertia - c.pole_mass * (cos * cos))


@Stage
def numerator(weight: Number, cos: Number, temp: Number) -> Number:
    """That of the pole's acceleration. `weight` is gravity times the sine."""
    return weight - cos * temp


@numerator.bug("CART-2", "cos(theta) temp is added to gravity's term; it must be subtracted")
def push_term_added(weight: Number, cos: Number, temp: Number) -> Number:
    return weight + cos * temp


@numerator.bug("CART-2", "temp is not multiplied by cos(theta) in the pole's acceleration")
def push_term_lacks_the_cosine(weight: Number, cos: Number, temp: Number) -> Number:
    return weight - temp


@numerator.bug("CART-2", "gravity has the wrong sign, so it rights the pole")
def gravity_negated(weight: Number, cos: Number, temp: Number) -> Number:
    return -weight - cos * temp


@Stage
def reaction(c: Constants, theta_acc: Number, cos: Number) -> Number:
    """What the pole takes off the cart's acceleration."""
    return c.pole_mass_length * theta_acc * cos / c.total_mass


@reaction.bug("CART-2", "the pole's reaction is added to the cart's acceleration; subtract it")
def reaction_added(c: Constants, theta_acc: Number, cos: Number) -> Number:
    return -reaction.default(c, theta_acc, cos)


@reaction.bug("CART-2", "the cart's acceleration is temp alone; subtract the pole's reaction")
def reaction_missing(c: Constants, theta_acc: Number, cos: Number) -> Number:
    return 0.0


@reaction.bug("CART-2", "the pole's reaction on the cart lacks its factor cos(theta)")
def reaction_lacks_the_cosine(c: Constants, theta_acc: Number, cos: Number) -> Number:
    return reaction.default(c, theta_acc, 1.0)


@reaction.bug("CART-2", "the pole's reaction on the cart is not divided by the total mass")
def reaction_undivided(c: Constants, theta_acc: Number, cos: Number) -> Number:
    return c.pole_mass_length * theta_acc * cos


@Stage
def integration(state: Components, x_acc: Number, theta_acc: Number, tau: float) -> Components:
    x, x_dot, theta, theta_dot = state
    return (
        x + tau * x_dot,
        x_dot + tau * x_acc,
        theta + tau * theta_dot,
        theta_dot + tau * theta_acc,
    )


@integration.choice(
    "CART-1", "positions move by the new velocities (semi-implicit Euler), not by the old ones"
)
def semi_implicit_euler(
    state: Components, x_acc: Number, theta_acc: Number, tau: float
) -> Components:
    x, x_dot, theta, theta_dot = state
    x_dot, theta_dot = x_dot + tau * x_acc, theta_dot + tau * theta_acc
    return x + tau * x_dot, x_dot, theta + tau * theta_dot, theta_dot


@integration.choice("CART-1", "positions also move by half the acceleration times tau squared")
def second_order_positions(
    state: Components, x_acc: Number, theta_acc: Number, tau: float
) -> Components:
    x, x_dot, theta, theta_dot = integration.default(state, x_acc, theta_acc, tau)
    return x + x_acc * tau * tau / 2, x_dot, theta + theta_acc * tau * tau / 2, theta_dot


@integration.bug("CART-1", "the cart moves by its new velocity, and the pole by its old one")
def semi_implicit_cart(
    state: Components, x_acc: Number, theta_acc: Number, tau: float
) -> Components:
    _, x_dot, theta, theta_dot = integration.default(state, x_acc, theta_acc, tau)
    return state[0] + tau * x_dot, x_dot, theta, theta_dot


@integration.bug("CART-1", "the pole moves by its new velocity, and the cart by its old one")
def semi_implicit_pole(
    state: Components, x_acc: Number, theta_acc: Number, tau: float
) -> Components:
    x, x_dot, _, theta_dot = integration.default(state, x_acc, theta_acc, tau)
    return x, x_dot, state[2] + tau * theta_dot, theta_dot


def clipped(value: Number, low: float, high: float) -> Number:
    return np.minimum(np.maximum(value, low), high)


SPEED = Parameter(0.5, 150, (3, 5, 10))


@Stage
def cart_speed(x_dot: Number) -> Number:
    return x_dot


@cart_speed.bug_of(SPEED, "CART-2", "x_dot is clipped to +-{}; velocities have no bound")
def cart_speed_clip(limit: float, x_dot: Number) -> Number:
    return clipped(x_dot, -limit, limit)


@Stage
def pole_speed(theta_dot: Number) -> Number:
    return theta_dot


@pole_speed.bug_of(SPEED, "CART-2", "theta_dot is clipped to +-{}; velocities have no bound")
def pole_speed_clip(limit: float, theta_dot: Number) -> Number:
    return clipped(theta_dot, -limit, limit)


@pole_speed.bug_of(SPEED, "CART-2", "theta_dot is kept above -{}; velocities have no bound")
def pole_speed_floor(limit: float, theta_dot: Number) -> Number:
    return np.maximum(theta_dot, -limit)


@Stage
def angle(theta: Number) -> Number:
    return theta


@angle.bug("CART-1", "the angle is wrapped to [-pi, pi]; nothing is wrapped")
def angle_wrapped(theta: Number) -> Number:
    return theta - math.tau * np.rint(theta / math.tau)


@Stage
def rounding(state: Components) -> Components:
    return state


@rounding.bug(
    "CART-1", "the new state is rounded to float32; keep it in float64, or declare float32"
)
def state_rounded_to_float32(state: Components) -> Components:
    return tuple(np.array(state, np.float32).astype(float))


@Stage
def kept_state(state: Components, x_limit: float) -> Components:
    """What is done to the new state after its failure is judged."""
    return state


@kept_state.bug(
    "CART-1", "x is clamped to the track; a failing step shows where the cart really got to"
)
def position_clamped(state: Components, x_limit: float) -> Components:
    x, x_dot, theta, theta_dot = state
    return clipped(x, -x_limit, x_limit), x_dot, theta, theta_dot
