"""CartPole-v1, in the order of operations that gives Gymnasium's results bit for bit."""

import math

import numpy as np

from rlref.core.notation import RIGHT, Action
from rlref.core.randomness import Draws

State = tuple[float, float, float, float]  # x, x_dot, theta, theta_dot

GRAVITY = 9.8
CART_MASS = 1.0
POLE_MASS = 0.1
TOTAL_MASS = POLE_MASS + CART_MASS
HALF_LENGTH = 0.5
POLE_MASS_LENGTH = POLE_MASS * HALF_LENGTH
ROD_INERTIA = 4.0 / 3.0  # a rod's moment about its end, over mass × half-length²
FORCE = 10.0
TAU = 0.02  # seconds a step

X_LIMIT = 2.4
THETA_LIMIT = 12 * 2 * math.pi / 360  # math.radians(12) is one ulp larger
TIME_LIMIT = 500
START_RANGE = 0.05


def has_failed(state: State) -> bool:
    """Whether the cart or the pole is strictly past its limit (CART-3)."""
    x, _, theta, _ = state
    return abs(x) > X_LIMIT or abs(theta) > THETA_LIMIT


def cartpole_step(state: State, action: Action) -> tuple[State, float, bool]:
    """The next state, the reward, and whether that state has failed. Every step pays (CART-4)."""
    x, x_dot, theta, theta_dot = state
    force = FORCE if action == RIGHT else -FORCE
    sin, cos = math.sin(theta), math.cos(theta)

    # The accelerations (CART-2).
    temp = (force + POLE_MASS_LENGTH * (theta_dot * theta_dot) * sin) / TOTAL_MASS
    theta_acc = (GRAVITY * sin - cos * temp) / (
        HALF_LENGTH * (ROD_INERTIA - POLE_MASS * (cos * cos) / TOTAL_MASS)
    )
    x_acc = temp - POLE_MASS_LENGTH * theta_acc * cos / TOTAL_MASS

    # Explicit Euler: positions move by the old velocities (CART-1).
    after = (
        x + TAU * x_dot,
        x_dot + TAU * x_acc,
        theta + TAU * theta_dot,
        theta_dot + TAU * theta_acc,
    )
    return after, 1.0, has_failed(after)


def cartpole_timed_step(
    state: State, action: Action, elapsed: int
) -> tuple[State, float, bool, bool]:
    """A step after `elapsed` earlier ones. Step 500 is truncated, failed or not (CART-5)."""
    after, reward, terminated = cartpole_step(state, action)
    truncated = elapsed + 1 >= TIME_LIMIT
    return after, reward, terminated, truncated


def start_value(rng: Draws) -> float:
    return -START_RANGE + 2 * START_RANGE * rng.random()


def cartpole_reset(rng: Draws) -> State:
    """A start state from four draws, taken in the state's order (CART-6)."""
    return start_value(rng), start_value(rng), start_value(rng), start_value(rng)


def to_float32(value: float) -> float:
    return float(np.float32(value))


def cartpole_observe(state: State) -> State:
    """What a policy sees: a copy of the state, rounded to float32 (CART-7)."""
    x, x_dot, theta, theta_dot = state
    return to_float32(x), to_float32(x_dot), to_float32(theta), to_float32(theta_dot)


class CartPole:
    """The environment: a state and a count of steps, both of which a reset renews (ENV-1)."""

    def reset(self, rng: Draws) -> State:
        self.state, self.elapsed = cartpole_reset(rng), 0
        return cartpole_observe(self.state)

    def step(self, action: Action) -> tuple[State, float, bool, bool]:
        self.state, reward, terminated, truncated = cartpole_timed_step(
            self.state, action, self.elapsed
        )
        self.elapsed += 1
        return cartpole_observe(self.state), reward, terminated, truncated
