"""What follows from the actions, or the totals, that a port reports of the corridor."""

import itertools
import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from rlref.conformance.operations.operation import Record
from rlref.conformance.operations.precision import Precision
from rlref.conformance.own.claims import Breach, near, whole
from rlref.conformance.ports.wire import spell
from rlref.core.actions import ACTIONS, LEFT, RIGHT, Action
from rlref.core.corridor import START, corridor_step
from rlref.core.reinforce_on_corridor import initial_preferences, reinforce_update
from rlref.core.softmax import softmax_prob_right

SHORTEST = 3
LONGEST_LISTED = 8  # an episode this long may have gone up to 2⁸ ways


def steps_to_the_goal(actions: tuple[Action, ...]) -> float:
    s = START
    for n, action in enumerate(actions, 1):
        s, _, done = corridor_step(s, action)
        if done:
            return n
    return math.inf


def rollout_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    actions = answer.actions
    for t, action in enumerate(actions):
        yield from whole("REIN-2", f"actions[{t}]", action, LEFT, RIGHT)
    ending = min(steps_to_the_goal(actions), given.max_steps)
    if len(actions) != ending:
        why = "at the cap" if ending == given.max_steps else "at the goal"
        yield Breach("REIN-2", "steps taken", f"{ending}, ending {why}", str(len(actions)))
    yield from near("REIN-2", "rewards", answer.rewards, [-1.0] * len(actions))
    lead = given.theta[RIGHT] - given.theta[LEFT]
    if abs(lead) > 800:
        yield from near("SOFT-4", "actions", actions, [int(lead > 0)] * len(actions))


@cache
def episodes_of(length: int, is_capped: bool) -> list[tuple[Action, ...]]:
    endings = (length, math.inf) if is_capped else (length,)
    ways = itertools.product(ACTIONS, repeat=length)
    return [actions for actions in ways if steps_to_the_goal(actions) in endings]


def run_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    """Some episode of the reported length must lead from each reported π(right) to the next."""
    yield from near("REIN-6", "length of totals", len(answer.totals), given.n_episodes)
    yield from near("REIN-6", "length of p_right", len(answer.p_right), given.n_episodes)
    rates, eps = (given.alpha_theta, given.alpha_w), precision.eps
    p, w, w_error = given.init_p_right, 0.0, 0.0
    for k, (total, p_after) in enumerate(zip(answer.totals, answer.p_right, strict=True)):
        shortest = min(SHORTEST, given.max_steps)
        yield from whole("REIN-6", f"totals[{k}]", total, -given.max_steps, -shortest)
        if not 0 <= p_after <= 1:
            yield Breach("REIN-6", f"p_right[{k}]", "from 0 to 1", spell(p_after))
        length = int(-total)
        rewards = [-1.0] * length
        # w does not depend on the actions, so it can be followed through episodes of any length.
        _, w_after = reinforce_update((0, 0), w, [LEFT] * length, rewards, 0, given.alpha_w)
        for _ in range(length if given.alpha_w else 0):
            w_error = abs(1 - given.alpha_w) * w_error + 4 * eps * given.max_steps
        # How far this episode could move the preferences apart, which magnifies rounding too.
        swing = 2 * given.alpha_theta * length * (length + abs(w) + abs(w_after))
        if length <= LONGEST_LISTED and swing < 8 and 1e-6 < p < 1 - 1e-3:
            theta = initial_preferences(p)
            lead_error = 32 * eps * (length + 1 / (p * (1 - p)) + abs(theta[0]) * length)
            lead_error += 2 * given.alpha_theta * length * w_error
            tolerance = 64 * eps + lead_error * math.exp(swing / 4) * p_after * (1 - p_after)
            outcomes = [
                softmax_prob_right(reinforce_update(theta, w, actions, rewards, *rates)[0])
                for actions in episodes_of(length, length == given.max_steps)
            ]
            nearest = min(outcomes, key=lambda outcome: abs(outcome - p_after), default=np.nan)
            if not abs(nearest - p_after) <= tolerance:
                how = f"the nearest that {length} steps can give from {spell(p)}"
                expected = f"{spell(nearest)}, {how}"
                yield Breach("REIN-6", f"p_right[{k}]", expected, spell(p_after), tolerance)
        p, w = p_after, w_after
