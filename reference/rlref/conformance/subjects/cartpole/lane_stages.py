"""The stages of an environment's lanes: what a reset renews, and what an ending step shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.cartpole import State


@dataclass
class Lane:
    state: State
    drawn: State  # the start that was last drawn for it
    elapsed: int = 0
    has_ended: bool = False
    has_fallen: bool = False
    is_fresh: bool = False  # no lane has been stepped since its reset
    is_frozen: bool = False  # its next step leaves it where it is


@Stage
def count_after_reset(lane: Lane, is_automatic: bool) -> int:
    return 0


@count_after_reset.bug(
    "ENV-1", "reset() in mid-episode leaves the count of steps as it was; set it to 0"
)
def reset_keeps_the_step_count(lane: Lane, is_automatic: bool) -> int:
    return 0 if lane.has_ended else lane.elapsed


@count_after_reset.bug(
    "CART-5", "the count of steps runs on after a fall; every new episode counts from 0"
)
def fall_keeps_the_step_count(lane: Lane, is_automatic: bool) -> int:
    return lane.elapsed if lane.has_ended and lane.has_fallen else 0


@count_after_reset.bug("ENV-2", "the step that resets a lane counts towards 500; it must not")
def autoreset_counts_as_a_step(lane: Lane, is_automatic: bool) -> int:
    return 1 if is_automatic else 0


@Stage
def stays_ended(lane: Lane, is_automatic: bool) -> bool:
    """Whether the step after a reset will reset the lane again."""
    return False


@stays_ended.bug(
    "ENV-1", "reset() leaves an automatic reset pending, so the next step starts the lane again"
)
def reset_leaves_an_autoreset_pending(lane: Lane, is_automatic: bool) -> bool:
    return lane.has_ended and not is_automatic


@Stage
def reset_reward(is_automatic: bool) -> float:
    return 0.0


@reset_reward.bug("ENV-2", "the step that resets a lane pays 1; it must pay 0")
def autoreset_pays(is_automatic: bool) -> float:
    return 1.0 if is_automatic else 0.0


@Stage
def last_observation(before: State, reached: State, terminated: bool) -> State:
    return reached


@last_observation.bug(
    "ENV-2", "step 500 shows the observation before it; it must show the state that it reached"
)
def last_observation_stale(before: State, reached: State, terminated: bool) -> State:
    return reached if terminated else before


@Stage
def side_effects(lanes: Sequence[Lane], is_automatic: bool) -> None:
    """What the reset of one lane does to the others."""


@side_effects.bug("ENV-3", "on a step in which one lane resets, the others do not move")
def reset_freezes_other_lanes(lanes: Sequence[Lane], is_automatic: bool) -> None:
    for lane in lanes:
        is_under_way = lane.is_frozen or not lane.has_ended
        lane.is_frozen = is_automatic and is_under_way and not lane.is_fresh


@side_effects.bug("ENV-3", "one lane's reset sets every lane's count of steps to 0")
def reset_clears_every_step_count(lanes: Sequence[Lane], is_automatic: bool) -> None:
    for lane in lanes:
        lane.elapsed = 0


@Stage
def lane_start(lanes: Sequence[Lane], index: int, is_automatic: bool) -> State:
    return lanes[index].drawn


@lane_start.bug("RAND-1", "lanes start from the same state; each needs its own draws")
def lanes_share_a_start(lanes: Sequence[Lane], index: int, is_automatic: bool) -> State:
    return lanes[index if is_automatic else 0].drawn


@lane_start.bug("RAND-1", "a start's x_dot keeps the sign that it had before the reset")
def start_keeps_the_direction(lanes: Sequence[Lane], index: int, is_automatic: bool) -> State:
    x, x_dot, theta, theta_dot = lanes[index].drawn
    return x, math.copysign(x_dot, lanes[index].state[1]), theta, theta_dot


@lane_start.bug(
    "RAND-1", "lanes start as the mirror image of the lane two before; each needs its own draws"
)
def lanes_start_in_mirrored_pairs(lanes: Sequence[Lane], index: int, is_automatic: bool) -> State:
    if is_automatic or index % 4 < 2:
        return lanes[index].drawn
    x, x_dot, theta, theta_dot = lanes[index - 2].drawn
    return -x, -x_dot, -theta, -theta_dot


@Stage
def can_fail(lanes: Sequence[Lane], index: int) -> bool:
    """Whether this lane's failure is noticed, in the state that it has reached."""
    return True


@can_fail.bug("CART-3", "in the last lane the cart never fails on the left")
def one_lane_has_no_left_limit(lanes: Sequence[Lane], index: int) -> bool:
    x, _, theta, _ = lanes[index].state
    is_last_of_several = 0 < index == len(lanes) - 1
    return not (is_last_of_several and x < 0 and abs(theta) < 0.2)
