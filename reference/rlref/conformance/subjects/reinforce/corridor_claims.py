"""What follows from the actions, or the totals, that a port reports of the corridor."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache

from rlref.conformance.subjects.corridor.model import Corridor
from rlref.conformance.subjects.reinforce.model import (
    CONSTANT_FEATURE,
    IN_THE_CORRIDOR,
    Learner,
    Rates,
    corridor_episode,
)
from rlref.conformance.subjects.shared.claims import Breach, near, whole
from rlref.conformance.subjects.shared.fields import Record, spell
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.corridor import START
from rlref.core.notation import ACTIONS, LEFT, RIGHT, Action
from rlref.core.reinforce_on_corridor import initial_preferences
from rlref.core.softmax import Preferences

Actions = tuple[Action, ...]
SHORTEST_WAY = 3
LONGEST_LISTED = 8  # an episode this long may have gone up to 2⁸ ways


def steps_to_the_goal(model: Model, actions: Actions) -> float:
    s = START
    for n, action in enumerate(actions, 1):
        s, _, done = model.part(Corridor).step(s, action)
        if done:
            return n
    return math.inf


def rollout_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    actions = answer.actions
    for t, action in enumerate(actions):
        yield from whole("REIN-2", f"actions[{t}]", action, LEFT, RIGHT)
    ending = min(steps_to_the_goal(oracle.model, actions), given.max_steps)
    if len(actions) != ending:
        why = "at the cap" if ending == given.max_steps else "at the goal"
        yield Breach("REIN-2", "steps taken", f"{ending}, ending {why}", str(len(actions)))
    yield from near("REIN-2", "rewards", answer.rewards, [-1.0] * len(actions))
    lead = given.theta[RIGHT] - given.theta[LEFT]
    if abs(lead) > 800:
        yield from near("SOFT-4", "actions", actions, [int(lead > 0)] * len(actions))


@lru_cache(maxsize=64)
def ways_of_length(model: Model, length: int, is_capped: bool) -> list[Actions]:
    endings = (length, math.inf) if is_capped else (length,)
    ways = itertools.product(ACTIONS, repeat=length)
    return [actions for actions in ways if steps_to_the_goal(model, actions) in endings]


def possible_episodes(
    model: Model, given: Record, p: float, p_after: float, length: int
) -> list[Actions]:
    """Every way that an episode of this length can have gone, unless there are too many to try."""
    if length <= LONGEST_LISTED and given.alpha_theta * length**2 < 2 and 1e-6 < p < 1 - 1e-3:
        return ways_of_length(model, length, length == given.max_steps)
    if model.deviations:
        return []
    # From so low a π(right), one step right would lower it by more than all the others raise it.
    if not given.alpha_w and given.alpha_theta <= 0.25 and p * length**2 < 1.2 and p_after > p > 0:
        return [(LEFT,) * length] if length == given.max_steps else []
    return []


def taught(model: Model, theta: Preferences, w: float, actions: Actions, rates: Rates) -> Learner:
    learner = Learner(model, IN_THE_CORRIDOR, theta, w)
    learner.learn([corridor_episode(actions, [-1.0] * len(actions))], rates)
    return learner


def run_claims(given: Record, answer: Record, oracle: Oracle) -> Iterator[Breach]:
    """Some episode of the reported length must lead from each reported π(right) to the next."""
    yield from near("REIN-6", "length of totals", len(answer.totals), given.n_episodes)
    yield from near("REIN-6", "length of p_right", len(answer.p_right), given.n_episodes)
    model, rates, eps = oracle.model, Rates.of(given), oracle.precision.eps
    p, w, w_error = given.init_p_right, 0.0, 0.0
    for k, (total, p_after) in enumerate(zip(answer.totals, answer.p_right, strict=True)):
        shortest = min(SHORTEST_WAY, given.max_steps)
        yield from whole("REIN-6", f"totals[{k}]", total, -given.max_steps, -shortest)
        if not 0 <= p_after <= 1:
            yield Breach("REIN-6", f"p_right[{k}]", "from 0 to 1", spell(p_after))
        length = int(-total)
        # w does not depend on the actions, so it can be followed through episodes of any length.
        w_after = taught(model, (0, 0), w, (LEFT,) * length, rates._replace(alpha_theta=0)).w
        w_error += 4 * eps * length * (length + abs(w)) if given.alpha_w else 0.0

        if episodes := possible_episodes(model, given, p, p_after, length):
            theta = initial_preferences(p)
            outcomes = [
                taught(model, theta, w, actions, rates).prob_right(CONSTANT_FEATURE)
                for actions in episodes
            ]
            nearest = min(outcomes, key=lambda outcome: abs(outcome - p_after))
            # A step magnifies an error in θ by at most its advantage, times α_θ, over 2.
            swing = given.alpha_theta * length * (length + abs(w))
            growth = math.exp(min(swing / 2, 30)) if length <= LONGEST_LISTED else 2
            lead_error = 32 * eps * (length * (1 + abs(theta[0])) + 1 / (p * (1 - p)))
            lead_error += 2 * given.alpha_theta * length * w_error
            tolerance = 64 * eps + growth * lead_error * nearest * (1 - nearest)
            if not abs(nearest - p_after) <= tolerance:
                how = f"the nearest that {length} steps can give from {spell(p)}"
                expected = f"{spell(nearest)}, {how}"
                yield Breach("REIN-6", f"p_right[{k}]", expected, spell(p_after), tolerance)
        p, w = p_after, w_after
