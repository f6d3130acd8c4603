"""The stages that move CartPole's state: constants → accelerations → integration → bounds.

Each takes numbers, or arrays of them, so that whole traces can be judged at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.subjects.shared.stages import Stage, constant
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


@gravity.bug("CART-2", "your steps fit gravity = 9.81; it should be 9.8")
def gravity_9_81() -> float:
    return 9.81


@gravity.bug("CART-2", "gravity is the float32 constant 9.8f in a float64 port")
def gravity_in_float32() -> float:
    return to_float32(GRAVITY)


@rod_inertia.bug("CART-2", "4/3 has become 1: it was dropped, or divided in integers")
def four_thirds_lost() -> float:
    return 1.0


@Stage
def pole_mass_length(pole_mass: float, half_length: float) -> float:
    return pole_mass * half_length


@pole_mass_length.bug("CART-2", "pole mass and half-length are added (0.6), not multiplied (0.05)")
def pole_mass_and_length_added(pole_mass: float, half_length: float) -> float:
    return pole_mass + half_length


@Stage
def total_mass(pole_mass: float, cart_mass: float) -> float:
    return pole_mass + cart_mass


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
    "CART-1", "positions move by the new velocities (semi-implicit Euler); use the old ones"
)
def semi_implicit_euler(
    state: Components, x_acc: Number, theta_acc: Number, tau: float
) -> Components:
    x, x_dot, theta, theta_dot = state
    x_dot, theta_dot = x_dot + tau * x_acc, theta_dot + tau * theta_acc
    return x + tau * x_dot, x_dot, theta + tau * theta_dot, theta_dot


@Stage
def bounds(state: Components) -> Components:
    """What is done to the new state before its failure is judged."""
    return state


@bounds.bug("CART-1", "the angle is wrapped to [-pi, pi]; nothing is wrapped")
def angle_wrapped(state: Components) -> Components:
    x, x_dot, theta, theta_dot = state
    return x, x_dot, theta - math.tau * np.rint(theta / math.tau), theta_dot


@bounds.bug("CART-1", "the new state is rounded to float32; keep it in float64, or declare float32")
def state_rounded_to_float32(state: Components) -> Components:
    return tuple(np.array(state, np.float32).astype(float))


@bounds.bug("CART-2", "x_dot is clipped to [-5, 5]; velocities have no bound")
def cart_speed_clipped(state: Components) -> Components:
    x, x_dot, theta, theta_dot = state
    return x, np.minimum(np.maximum(x_dot, -5), 5), theta, theta_dot


@bounds.bug("CART-2", "theta_dot is kept above -3; velocities have no bound")
def pole_speed_clipped_one_way(state: Components) -> Components:
    x, x_dot, theta, theta_dot = state
    return x, x_dot, theta, np.maximum(theta_dot, -3)


@Stage
def kept_state(state: Components, x_limit: float) -> Components:
    """What is done to the new state after its failure is judged."""
    return state


@kept_state.bug(
    "CART-1", "x is clamped to the track; a failing step shows where the cart really got to"
)
def position_clamped(state: Components, x_limit: float) -> Components:
    x, x_dot, theta, theta_dot = state
    return np.minimum(np.maximum(x, -x_limit), x_limit), x_dot, theta, theta_dot
