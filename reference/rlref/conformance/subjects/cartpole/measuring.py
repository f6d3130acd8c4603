"""Reading CartPole's limits, rewards and ranges off a port's steps and starts."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlref.conformance.subjects.cartpole import episode_stages, motion_stages, start_stages
from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.cartpole.error_bounds import FLOAT32_BAND
from rlref.conformance.subjects.cartpole.fitting import Motion, fitted_constants
from rlref.conformance.subjects.cartpole.inputs import COMPONENTS, LIMITS, placed
from rlref.conformance.subjects.cartpole.model import THETA, Physics, X
from rlref.conformance.subjects.cartpole.start_stages import as_start_range
from rlref.conformance.subjects.shared.cases import Answered, Refusal
from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.numbers import simplest_between
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Deviation, Model, alternatives_in
from rlref.core.notation import Array

OFF_CENTRE = (0.75, 0, 0, 0)  # from where a restart shows even with no flag
LIMIT_ALTERNATIVES = {X: episode_stages.other_x_limit, THETA: episode_stages.other_theta_limit}
OTHER_FLAGS = [
    each for each in alternatives_in(episode_stages) if each.stage is episode_stages.flags
]


class Steps(NamedTuple):
    """Steps that a port made. A state has a row for each component."""

    before: Array
    actions: Array
    elapsed: Array
    after: Array
    tolerances: Array
    rewards: Array
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    is_hidden: NDArray[np.bool_]  # the step showed a start, so `after` tells nothing

    @property
    def has_ended(self) -> NDArray[np.bool_]:
        return self.terminated | self.truncated | self.is_hidden

    def reached(self, physics: Physics) -> Array:
        """The states on which failure is judged, predicted where they were not shown."""
        sin, cos = np.sin(self.before[THETA]), np.cos(self.before[THETA])
        is_unshown = self.is_hidden | physics.alters_the_state
        after = self.after
        if is_unshown.any():
            after = np.where(
                is_unshown, physics.advance(self.before, self.actions, sin, cos), after
            )
        return np.asarray(physics.judged_state(self.before, after))


def answered_steps(answered: Sequence[Answered], precision: Precision) -> Steps:
    pairs = [
        (case, answer)
        for case, answer in answered
        if not isinstance(answer, Refusal) and "x" in case.expected
    ]

    def column(name: str) -> Array:
        return np.array(
            [answer.get(name, case.request.get(name, 0)) for case, answer in pairs], float
        )

    after = np.array([column(name) for name in COMPONENTS])
    due = np.array([[case.expected[name][1:] for case, _ in pairs] for name in COMPONENTS]).reshape(
        4, -1, 2
    )
    return Steps(
        before=column("state").reshape(-1, 4).T,
        actions=column("action"),
        elapsed=column("elapsed"),
        after=after,
        tolerances=4 * leeway(due[..., 1], after - due[..., 0], precision),
        rewards=column("reward"),
        terminated=column("terminated") != 0,
        truncated=column("truncated") != 0,
        is_hidden=column("restarted") != 0,
    )


def measured_motion(steps: Steps, model: Model) -> Iterator[Sequence[Deviation]]:
    motion = Motion._make(
        each[..., ~steps.is_hidden]
        for each in (steps.before, steps.actions, steps.after, steps.tolerances)
    )
    yield from fitted_constants(motion, model)
    yield from ([each] for each in speed_limits(motion))


def measured_endings(steps: Steps, model: Model) -> Iterator[Sequence[Deviation]]:
    physics = model.part(Physics)
    reached = steps.reached(physics)
    yield from (
        [each] for each in dict.fromkeys([*limits(steps, reached, physics), *rewards(steps)])
    )
    # Under other flags the right limit alone comes no nearer, so the two are tried together.
    for limit in dict.fromkeys(time_limits(steps, reached, physics)):
        yield [limit]
        yield from ([limit, each.at()] for each in OTHER_FLAGS)


def measured_deviations(steps: Steps, model: Model) -> Iterator[Sequence[Deviation]]:
    yield from measured_motion(steps, model)
    yield from measured_endings(steps, model)


def bracket(steps: Steps, reached: Array, physics: Physics, component: int) -> tuple[float, float]:
    """The farthest that a step went and lived, and the nearest that one must have failed by it."""
    other = THETA if component == X else X
    position, lived = np.abs(reached[component]), ~steps.terminated
    in_time = steps.elapsed < min(physics.time_limit - 1, steps.elapsed[lived].max(initial=0) + 1)
    other_was_safe = np.abs(reached[other]) <= np.abs(reached[other])[lived & in_time].max(
        initial=0
    )
    is_telling = in_time & other_was_safe & np.isfinite(position)
    low = position[is_telling & lived].max(initial=0)
    return float(low), float(
        position[is_telling & ~lived & (position > low * (1 - 1e-6))].min(initial=np.inf)
    )


def likeliest_limit(component: int, low: float, high: float) -> float:
    """A whole number of degrees, if the bracket is narrow enough to tell, or a short number."""
    low, high = min(low, high), max(low, high)
    degrees = round(math.degrees(low)) * 2 * math.pi / 360
    is_narrow = high - low < 1e-3
    if component == THETA and is_narrow and low <= degrees <= high:
        return degrees
    return simplest_between(low, high)


def limits(steps: Steps, reached: Array, physics: Physics) -> Iterator[Deviation]:
    for component, alternative in LIMIT_ALTERNATIVES.items():
        low, high = bracket(steps, reached, physics, component)
        if high < math.inf:
            # Observations are rounded, so their bracket may just miss the limit.
            for slack in 0, FLOAT32_BAND:
                yield alternative.at(
                    likeliest_limit(component, low * (1 - slack), high * (1 + slack))
                )
            yield alternative.at(low)


def time_limits(steps: Steps, reached: Array, physics: Physics) -> Iterator[Deviation]:
    timed_out = steps.has_ended & ~np.asarray(physics.has_failed(reached * 1.01))
    if timed_out.any():
        yield episode_stages.other_time_limit.at(float(steps.elapsed[timed_out].min() + 1))
        yield episode_stages.other_time_limit.at(
            float(steps.elapsed[~steps.has_ended].max(initial=0) + 2)
        )


def short(value: float) -> float:
    """A number that was seen in float32, as it would have been typed."""
    return simplest_between(value - 1e-7 * abs(value), value + 1e-7 * abs(value))


def commonest(values: Array) -> float:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    return short(float(distinct[counts.argmax()])) if len(distinct) else 1.0


def rewards(steps: Steps) -> Iterator[Deviation]:
    step, fall = (
        commonest(steps.rewards[~steps.has_ended]),
        commonest(steps.rewards[steps.terminated]),
    )
    time_out = commonest(steps.rewards[steps.has_ended & ~steps.terminated])
    if step != 1:
        yield episode_stages.every_step_pays.at(step)
        yield episode_stages.step_and_fall_pay.at((step, fall))
    if fall != 1:
        yield episode_stages.fall_pays.at(fall)
        yield episode_stages.last_step_pays.at(fall)
    if time_out != 1:
        yield episode_stages.time_out_pays.at(time_out)


def speed_limits(motion: Motion) -> Iterator[Deviation]:
    x_dot, theta_dot = np.nan_to_num(motion.after[1::2])
    yield motion_stages.cart_speed_clip.at(short(float(np.abs(x_dot).max(initial=0))))
    yield motion_stages.pole_speed_clip.at(short(float(np.abs(theta_dot).max(initial=0))))
    yield motion_stages.pole_speed_floor.at(short(-float(theta_dot.min(initial=0))))


def measured_ranges(starts: Array, unseen: float) -> Iterator[Deviation]:
    """The shortest ranges that hold these starts, and leave at most this share unseen at an end."""
    if not len(starts) or not np.isfinite(starts).all():
        return
    lows, highs = starts.min(axis=0), starts.max(axis=0)
    rounding, room = 2e-7 * np.abs(starts).max(axis=0), unseen * (highs - lows)

    def ends(low: float, high: float, rounding: float, room: float) -> tuple[float, float]:
        half = simplest_between(max(-low, high) - rounding, max(-low, high) + room + rounding)
        if abs(low + high) <= room + 2 * rounding:
            return -half, half
        return simplest_between(low - room - rounding, low + rounding), simplest_between(
            high - rounding, high + room + rounding
        )

    pooled = ends(lows.min(), highs.max(), rounding.max(), room.max() / 2)
    each = tuple(itertools.starmap(ends, np.array([lows, highs, rounding, room]).T.tolist()))
    for ranges in dict.fromkeys([(pooled,) * 4, each]):
        yield start_stages.start_range.at(as_start_range(ranges))


def close_in_on_the_limits(
    ends: Callable[[tuple[float, ...], int], bool | None], is_timed: bool
) -> None:
    """Bisect for where the port ends an episode. `ends` takes a state and a count of steps."""
    for (index, limit), side in itertools.product(LIMITS, (1, -1)):
        low, high = 0.0, 16 * limit
        for _ in range(60):
            middle = (low + high) / 2
            if (
                middle in (low, high)
                or (has_ended := ends(placed(index, side * middle), 0)) is None
            ):
                break
            low, high = (low, middle) if has_ended else (middle, high)
    if is_timed and ends(OFF_CENTRE, LONGEST_EPISODE):
        last = bisect.bisect(
            range(LONGEST_EPISODE),
            False,
            key=lambda elapsed: ends(OFF_CENTRE, elapsed) is not False,
        )
        for elapsed, state in itertools.product(
            (last, max(last - 1, 0)), [(0, 0, 3, 1), (-45, -1, 0, 0), OFF_CENTRE]
        ):
            ends(state, elapsed)
