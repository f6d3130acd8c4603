"""How an episode ends: failure → reward → time limit → flags → what is shown.

Each takes numbers, or arrays of them.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.motion_stages import Components, Number
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.cartpole import (
    THETA_LIMIT,
    TIME_LIMIT,
    X_LIMIT,
)

Flag = Any

x_limit = constant(X_LIMIT)
theta_limit = constant(THETA_LIMIT)


other_x_limit = x_limit.set_to(
    "cart-limit",
    Parameter(0.2, 50, (2.5, 4.8), X_LIMIT, is_smooth=False),
    "CART-3",
    "the cart fails past {}, not 2.4",
)
other_theta_limit = theta_limit.set_to(
    "angle-limit",
    Parameter(0.02, 3.2, (0.20944, 0.2095, 0.21, math.radians(15)), THETA_LIMIT, is_smooth=False),
    "CART-3",
    f"the pole fails past {{}} radians, not {THETA_LIMIT} (12 degrees)",
)


@x_limit.bug("CART-3", "the cart never fails; it must fail past 2.4")
def no_cart_limit() -> float:
    return 1e9


@theta_limit.bug("CART-3", "the pole all but never fails, as when radians are compared with 12")
def no_angle_limit() -> float:
    return 12.0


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


@failure.bug("CART-3", "the pole never fails on the left; test |theta|")
def no_left_angle_limit(x: Number, theta: Number, x_limit: float, theta_limit: float) -> Flag:
    return (abs(x) > x_limit) | (theta > theta_limit)


@failure.bug("CART-3", "a step fails only past both limits; either is enough")
def both_limits_needed(x: Number, theta: Number, x_limit: float, theta_limit: float) -> Flag:
    return (abs(x) > x_limit) & (abs(theta) > theta_limit)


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


@reward.choice("CART-4", "steps pay 0 and a fall pays -1, where in CartPole-v1 every step pays 1")
def sutton_barto_reward(has_failed: Flag, is_out_of_time: Flag) -> Number:
    return 0.0 - has_failed


PAY = Parameter(-1000, 1000, (0, -1))


@reward.choice_of(PAY, "CART-4", "a step that fails pays {}, not 1")
def fall_pays(value: float, has_failed: Flag, is_out_of_time: Flag) -> Number:
    return has_failed * value + (1.0 - has_failed)


@reward.choice_of(PAY, "CART-4", "the step at the time limit pays {}, not 1")
def time_out_pays(value: float, has_failed: Flag, is_out_of_time: Flag) -> Number:
    return is_out_of_time * value + (1.0 - is_out_of_time)


@reward.choice_of(PAY, "CART-4", "the last step of every episode pays {}, not 1")
def last_step_pays(value: float, has_failed: Flag, is_out_of_time: Flag) -> Number:
    is_last = has_failed | is_out_of_time
    return is_last * value + (1.0 - is_last)


every_step_pays = reward.set_to(
    "every-step-pays",
    Parameter(-1000, 1000),
    "CART-4",
    "every step pays {}, not 1",
    is_choice=False,
)


@reward.choice_of(
    Parameter(-1000, 1000, sizes=(2,)),
    "CART-4",
    "an ordinary step and a fall pay {}, where every step pays 1",
)
def step_and_fall_pay(
    values: tuple[float, float], has_failed: Flag, is_out_of_time: Flag
) -> Number:
    return (1.0 - has_failed) * values[0] + has_failed * values[1]


# No longer episode is tried, so a later limit counts as none.
LONGEST_EPISODE = 12_000

time_limit: Stage[Callable[[], float]] = constant(TIME_LIMIT)
other_time_limit = time_limit.set_to(
    "time-limit",
    Parameter(1, LONGEST_EPISODE, (200, 499, 501, 1000), TIME_LIMIT, is_whole=True),
    "CART-5",
    "episodes end at step {}, not 500",
)


@time_limit.choice("CART-5", "episodes have no time limit, where CartPole-v1's end at step 500")
def no_time_limit() -> float:
    return math.inf


@Stage
def flags(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    """Terminated and truncated."""
    return has_failed, is_out_of_time


@flags.choice(
    "CART-5",
    "one flag serves for both ends: a time-out is reported as terminated, not as truncated",
)
def time_out_reported_as_failure(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed | is_out_of_time, False


@flags.choice(
    "CART-5", "either end sets both flags, where terminated and truncated are independent"
)
def one_flag_for_both_ends(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    done = has_failed | is_out_of_time
    return done, done


@flags.choice(
    "CART-5", "a fall on the last step is reported only as truncated, not as terminated too"
)
def last_fall_only_truncated(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed & np.logical_not(is_out_of_time), is_out_of_time


@flags.choice(
    "CART-5", "a fall on the last step is reported only as terminated, not as truncated too"
)
def last_fall_only_terminated(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed, is_out_of_time & np.logical_not(has_failed)


@flags.choice("CART-5", "a time-out sets no flag; the next start is simply shown")
def time_out_unflagged(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed, False


@flags.bug("CART-5", "the two flags are swapped")
def flags_swapped(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return is_out_of_time, has_failed


@flags.bug("CART-5", "a time-out sets terminated too; it sets only truncated")
def time_out_also_terminated(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed | is_out_of_time, is_out_of_time


@flags.bug("CART-5", "a fall sets truncated too; it sets only terminated")
def fall_also_truncated(has_failed: Flag, is_out_of_time: Flag) -> tuple[Flag, Flag]:
    return has_failed, has_failed | is_out_of_time


hides_the_end = constant(False)


@hides_the_end.choice(
    "ENV-2 CART-3 CART-5",
    "a step that ends an episode returns a start state, and not the state that it reached",
    cost="A learner that bootstraps from a time-out uses the wrong state.",
)
def last_observation_hidden() -> bool:
    return True
