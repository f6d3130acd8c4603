"""The stages of a CartPole episode: start → observation → failure → reward → time limit → flags.

Those that judge a step take numbers, or arrays of them.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.motion_stages import Components, Number
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.cartpole import (
    START_RANGE,
    THETA_LIMIT,
    TIME_LIMIT,
    X_LIMIT,
    State,
    cartpole_observe,
)

Flag = Any

x_limit = constant(X_LIMIT)
theta_limit = constant(THETA_LIMIT)


@theta_limit.bug(
    "CART-3",
    "the angle limit is slightly too large, as with 0.20944 or pi = 3.1416; use "
    "0.20943951023931953",
)
def angle_limit_from_short_pi() -> float:
    return 0.20944


@theta_limit.bug(
    "CART-3", "the angle limit is a little too small, as with pi = 3.14; use 0.20943951023931953"
)
def angle_limit_from_pi_3_14() -> float:
    return 12 * 2 * 3.14 / 360


@theta_limit.bug(
    "CART-3",
    "the angle limit is a little too large, as when rounded to 0.2095; use 0.20943951023931953",
)
def angle_limit_0_2095() -> float:
    return 0.2095


@theta_limit.bug("CART-3", "the angle limit is 15 degrees; it is 12")
def angle_limit_15_degrees() -> float:
    return 15 * 2 * math.pi / 360


@theta_limit.bug(
    "CART-3", "the angle limit is one ulp too large, as radians(12) is; use 0.20943951023931953"
)
def angle_limit_by_radians() -> float:
    return math.radians(12)


@Stage
def failure(x: Number, theta: Number, x_limit: float, theta_limit: float) -> Flag:
    return (abs(x) > x_limit) | (abs(theta) > theta_limit)


@failure.bug(
    "CART-3", "the observation space's bounds are used as limits; the limits are half of those"
)
def observation_bounds_as_limits(
    x: Number, theta: Number, x_limit: float, theta_limit: float
) -> Flag:
    return failure.default(x, theta, 2 * x_limit, 2 * theta_limit)


@failure.bug("CART-3", "a state exactly on a limit fails; compare with > and not >=")
def reaching_a_limit_fails(x: Number, theta: Number, x_limit: float, theta_limit: float) -> Flag:
    return (abs(x) >= x_limit) | (abs(theta) >= theta_limit)


@failure.bug("CART-3", "the cart never fails on the left; test |x|")
def no_left_limit(x: Number, theta: Number, x_limit: float, theta_limit: float) -> Flag:
    return (x > x_limit) | (abs(theta) > theta_limit)


@failure.bug("CART-3", "a step past both limits at once does not fail")
def two_failures_cancel(x: Number, theta: Number, x_limit: float, theta_limit: float) -> Flag:
    return (abs(x) > x_limit) ^ (abs(theta) > theta_limit)


@Stage
def judged_state(before: Components, after: Components) -> Components:
    return after


@judged_state.bug("CART-3", "failure is judged on the state before the step; judge the new one")
def failure_judged_on_the_old_state(before: Components, after: Components) -> Components:
    return before


@Stage
def reward(has_failed: Flag, is_out_of_time: Flag) -> Number:
    return 1.0


@reward.bug("CART-4", "the failing step pays 0; it pays 1 like every other")
def failing_step_pays_nothing(has_failed: Flag, is_out_of_time: Flag) -> Number:
    return 1.0 - has_failed


@reward.bug("CART-4", "step 500 pays 0; it pays 1 like every other")
def last_step_pays_nothing(has_failed: Flag, is_out_of_time: Flag) -> Number:
    return 1.0 - is_out_of_time


@reward.choice("CART-4", "steps pay 0 and failure pays -1; in CartPole-v1 every step pays 1")
def sutton_barto_reward(has_failed: Flag, is_out_of_time: Flag) -> Number:
    return 0.0 - has_failed


time_limit = constant(TIME_LIMIT)


@time_limit.bug("CART-5", "there is no time limit near 500 steps; truncate step 500")
def no_time_limit() -> int:
    return 2000  # beyond any step that is judged, and yet every run ends


@time_limit.choice(
    "CART-5", "the time limit is 200 steps, as in CartPole-v0; in CartPole-v1 it is 500"
)
def time_limit_200() -> int:
    return 200


@time_limit.bug("CART-5", "step 501 is truncated; it must be step 500")
def time_limit_one_late() -> int:
    return 501


@time_limit.bug("CART-5", "step 499 is truncated; it must be step 500")
def time_limit_one_early() -> int:
    return 499


@Stage
def flags(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    """Terminated and truncated."""
    return has_failed, is_out_of_time


@flags.bug(
    "CART-5", "a time-out is reported as terminated; it must be truncated, and not terminated"
)
def time_out_reported_as_failure(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed | is_out_of_time, False


@flags.bug(
    "CART-5", "one flag serves for failure and time-out; terminated and truncated are independent"
)
def one_flag_for_both_ends(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    done = has_failed | is_out_of_time
    return done, done


@flags.bug("CART-5", "a fall on step 500 is reported only as truncated; it is terminated too")
def last_fall_only_truncated(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed & np.logical_not(is_out_of_time), is_out_of_time


@flags.bug("CART-5", "a fall on step 500 is reported only as terminated; it is truncated too")
def last_fall_only_terminated(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed, is_out_of_time & np.logical_not(has_failed)


start_range = constant((-START_RANGE, START_RANGE))


@start_range.bug(
    "CART-6", "start values range over [-0.1, 0.1]; they must range over [-0.05, 0.05]"
)
def start_range_doubled() -> tuple[float, float]:
    return -0.1, 0.1


@start_range.bug(
    "CART-6", "start values range over [-0.04, 0.04]; they must range over [-0.05, 0.05]"
)
def start_range_narrowed() -> tuple[float, float]:
    return -0.04, 0.04


@start_range.bug("CART-6", "start values range over [-0.05, 0]; scale the draw by 0.1, not 0.05")
def start_never_positive() -> tuple[float, float]:
    return -0.05, 0.0


@Stage
def start(draw_value: Callable[[], float]) -> State:
    return draw_value(), draw_value(), draw_value(), draw_value()


@start.bug("CART-6", "the velocities start at 0; all four components are drawn")
def start_at_rest(draw_value: Callable[[], float]) -> State:
    return draw_value(), 0.0, draw_value(), 0.0


@start.bug("CART-6", "one draw fills all four components; each takes its own")
def start_from_one_draw(draw_value: Callable[[], float]) -> State:
    value = draw_value()
    return value, value, value, value


@start.bug("CART-6", "the components are drawn last to first, as C may evaluate a call's arguments")
def start_drawn_backwards(draw_value: Callable[[], float]) -> State:
    theta_dot, theta, x_dot, x = start.default(draw_value)
    return x, x_dot, theta, theta_dot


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
