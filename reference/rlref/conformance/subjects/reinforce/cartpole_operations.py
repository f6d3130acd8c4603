"""Operations of REINFORCE on CartPole."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.known_episodes import (
    DRIFTING,
    DRIFTING_DRAWS,
    known_episode,
)
from rlref.conformance.subjects.reinforce.corridor_operations import (
    any_actions,
    any_gamma,
    any_length,
    any_rewards,
    learned,
    require_clear_draws,
)
from rlref.conformance.subjects.shared.error_bounds import Learner, follow_episode
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import GRID, InputSource, tape
from rlref.conformance.subjects.shared.operation import (
    Operation,
    Probes,
    Record,
    Rule,
    Rules,
    TooClose,
)
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core.actions import Action
from rlref.core.cartpole import State, to_float32
from rlref.core.randomness import Tape
from rlref.core.softmax import sample_action, softmax_prob_right

# Stands for a step that cannot be followed: whatever was seen, it is within 12 of this.
UNKNOWN_STEP = ((0.0,) * 4, 12.0, 0, 1.0)


class ReinforceCartpoleUpdate(Operation):
    """θ and w after learning from a CartPole episode. Observations are flat, four to a step."""

    name = "reinforce_cartpole_update"
    takes = "theta[8] w observations[] actions[]:integer rewards[] alpha_theta alpha_w gamma"
    gives = "theta[8] w"
    clauses = ("PG-1", "PG-2")
    sweep = 60

    def probes(self, precision: Precision) -> Probes:
        seen = 0.5, -1, 0.125, 2, 1, 0.25, -0.125, -1
        yield (0,) * 8, 0, seen[:4], (1,), (1,), 0.1, 0.5, 1
        yield from (((0,) * 8, 0, seen, (1, 0), (1, 1), 0.1, 0.5, gamma) for gamma in (1, 0.5, 0))
        yield (0.5,) * 8, 40, seen * 250, (0, 1) * 250, (1,) * 500, 2**-16, 2**-10, 0.99

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n, bulk = min(any_length(source), 60), source.bulk()
        theta, seen = bulk.reals(8, source.among(0, 1, 8)), bulk.reals(4 * n, 2)
        episode = tuple(map(to_float32, seen)), any_actions(source, n), any_rewards(source, n, 1)
        rates = source.power(-4, -1), source.power(-3, 0) * source.among(1, 1, 0)
        return theta, source.signed(40), *episode, *rates, any_gamma(source)

    def arguments(self, given: Values) -> Values:
        rows = {name: np.reshape(given[name], (-1, 4)) for name in ("theta", "observations")}
        return given | rows | {name: list(given[name]) for name in ("actions", "rewards")}

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        learner = Learner([given.theta[:4], given.theta[4:]], given.w, precision)
        steps = [
            (given.observations[4 * t : 4 * t + 4], 0.0, action, given.rewards[t])
            for t, action in enumerate(given.actions)
        ]
        learner.learn(steps, given.alpha_theta, given.alpha_w, given.gamma)
        return learned("PG-1" if given.gamma == 1 or len(steps) == 1 else "PG-2", truth, learner)


class ReinforceCartpole(Operation):
    """A whole run on CartPole."""

    name = "reinforce_cartpole"
    takes = "n_episodes:integer alpha_theta alpha_w gamma"
    gives = "totals[] theta[8]"
    clauses = ("PG-3",)
    has_long_runs = True
    sweep = 25
    random = True

    def probes(self, precision: Precision) -> Probes:
        yield from ((n, 2**-10, 2**-10, 0.99, tape()) for n in (1, 0, 3))
        yield 2, 0.01, 0.25, 0.5, tape(seed=1)
        yield from ((2, *rates, 0.9, tape()) for rates in ((0, 0.5), (0.01, 0)))
        # With γ = 0 an episode teaches only its start, which here is a multiple of DRIFTING. Draws
        # of one half then make the second episode follow that policy, up to the time limit.
        first = [0.5 + weight / 16 for weight in DRIFTING]
        yield (
            2,
            1,
            0,
            0,
            itertools.chain(first, [0.25] * 10, DRIFTING_DRAWS[:4], itertools.repeat(0.5)),
        )
        yield 32, 2**-10, 2**-10, 0.9, tape(seed=2)  # more than 500 steps in all

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        rates = source.power(-3, -1), source.power(-3, 0) * source.among(1, 1, 0)
        return source.integer(1, 5), *rates, any_gamma(source), source.draws()

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        learner, draws = Learner([[0.0] * 4] * 2, 0.0, precision), Tape(given.draws)
        steps: list[tuple[Sequence[float], float, Action, float]] = []

        def choose(seen: State, doubts: list[float]) -> Action:
            preferences, p_error = learner.policy(seen, math.hypot(*doubts))
            require_clear_draws([given.draws[draws.used]], preferences, p_error)
            action = sample_action(softmax_prob_right(preferences), draws)
            steps.append((seen, math.hypot(*doubts), action, 1.0))
            return action

        for _ in range(given.n_episodes):
            steps.clear()
            greedy = [right - left for left, right in zip(learner.left, learner.right, strict=True)]
            known, first = known_episode(greedy, draws), draws.used + 4
            try:
                follow_episode(choose, draws, precision)
            except TooClose:
                # Under draws of one half the policy is greedy, and the length may still be known.
                if not known or known.shortest != known.longest:
                    raise
                deciding = given.draws[first : first + known.longest]
                if sum(abs(u - 0.5) > 1 / GRID for u in deciding) > known.strays:
                    raise
                steps += [UNKNOWN_STEP] * (known.longest - len(steps))
                draws.used = first + known.longest
            learner.learn(steps, given.alpha_theta, given.alpha_w, given.gamma)
        tolerance = learner.tolerance(truth.theta, learner.theta_error)
        return {"totals": Rule("PG-3"), "theta": Rule("PG-3", tolerance), "used": Rule("PG-3")}
