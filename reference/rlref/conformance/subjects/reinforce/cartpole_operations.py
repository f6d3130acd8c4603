"""Operations of REINFORCE on CartPole."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.episode_stages import other_time_limit
from rlref.conformance.subjects.cartpole.known_episodes import (
    DRIFTING,
    DRIFTING_DRAWS,
)
from rlref.conformance.subjects.reinforce.cartpole_own_generator import own_cartpole_runs
from rlref.conformance.subjects.reinforce.cartpole_stages import learner_episode_cap
from rlref.conformance.subjects.reinforce.error_bounds import BoundedLearner, cartpole_run_tolerance
from rlref.conformance.subjects.reinforce.inputs import (
    any_actions,
    any_gamma,
    any_length,
    any_rewards,
)
from rlref.conformance.subjects.reinforce.long_runs import cartpole_runs
from rlref.conformance.subjects.reinforce.model import (
    ON_CARTPOLE,
    Episode,
    Learner,
    Rates,
    cartpole_run,
)
from rlref.conformance.subjects.shared.cases import Answered, Refusal
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.core.cartpole import to_float32
from rlref.core.randomness import Draws


def in_fours(numbers: Sequence[float]) -> list[Sequence[float]]:
    return [numbers[i : i + 4] for i in range(0, len(numbers), 4)]


def given_episode(given: Record) -> Episode:
    return Episode(in_fours(given.observations), given.actions, given.rewards)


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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        learner = Learner(model, ON_CARTPOLE, in_fours(given.theta), given.w)
        learner.learn([given_episode(given)], Rates.of(given))
        return learner.theta, learner.w

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        learner = BoundedLearner(oracle, ON_CARTPOLE, in_fours(given.theta), given.w)
        learner.learn([given_episode(given)], Rates.of(given))
        is_undiscounted = given.gamma == 1 or len(given.actions) == 1
        return learner.rules("PG-1" if is_undiscounted else "PG-2", truth)


class ReinforceCartpole(Operation):
    """A whole run on CartPole."""

    name = "reinforce_cartpole"
    takes = "n_episodes:integer alpha_theta alpha_w gamma"
    gives = "totals[] theta[8]"
    clauses = ("PG-3",)
    sweep = 25
    random = True
    long_runs = staticmethod(cartpole_runs)
    own_generator = staticmethod(own_cartpole_runs)

    def probes(self, precision: Precision) -> Probes:
        yield from ((n, 2**-10, 2**-10, 0.99, tape()) for n in (1, 0, 3))
        yield 2, 0.01, 0.25, 0.5, tape(seed=1)
        yield from ((2, *rates, 0.9, tape()) for rates in ((0, 0.5), (0.01, 0)))
        # With γ = 0 an episode teaches only its start, which here is a multiple of DRIFTING. Draws
        # of one half then make the second episode follow that policy, up to the time limit.
        first = [0.5 + weight / 16 for weight in DRIFTING]
        lesson = [*first, *[0.25] * 10]
        yield 2, 1, 0, 0, itertools.chain(lesson, DRIFTING_DRAWS[:4], itertools.repeat(0.5))
        yield 32, 2**-10, 2**-10, 0.9, tape(seed=2)  # more than 500 steps in all

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        rates = source.power(-3, -1), source.power(-3, 0) * source.among(1, 1, 0)
        return source.integer(1, 5), *rates, any_gamma(source), source.draws()

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return cartpole_run(model, given.n_episodes, Rates.of(given), draws)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        near = Rule("PG-3", cartpole_run_tolerance(given, truth, oracle))
        return {"totals": Rule("PG-3"), "theta": near, "used": Rule("PG-3")}

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        totals = (answer["totals"] for _, answer in answered if not isinstance(answer, Refusal))
        longest = max(itertools.chain.from_iterable(totals), default=0.0)
        return ([each.at(longest)] for each in (other_time_limit, learner_episode_cap))
