"""Operations of REINFORCE in the corridor."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.reinforce.corridor_own_generator import (
    own_corridor_runs,
    own_rollouts,
)
from rlref.conformance.subjects.reinforce.corridor_stages import cap_never_above, fixed_cap
from rlref.conformance.subjects.reinforce.error_bounds import (
    BoundedLearner,
    corridor_run_tolerance,
    policy_tolerance,
    require_clear_draws,
    returns_tolerance,
)
from rlref.conformance.subjects.reinforce.inputs import (
    any_actions,
    any_gamma,
    any_length,
    any_rewards,
)
from rlref.conformance.subjects.reinforce.learner_stages import episodes_an_update
from rlref.conformance.subjects.reinforce.long_runs import corridor_runs
from rlref.conformance.subjects.reinforce.model import (
    IN_THE_CORRIDOR,
    CorridorPlayer,
    Learner,
    Rates,
    Softmax,
    corridor_episode,
    corridor_run,
    scaled_returns,
)
from rlref.conformance.subjects.shared.cases import Answered, Refusal
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT64, Precision
from rlref.conformance.subjects.shared.stages import Deviation, Function, Model
from rlref.core.notation import ACTIONS
from rlref.core.randomness import Draws


def optional_baseline(arguments: Values) -> Values:
    return arguments | {"alpha_w": arguments["alpha_w"] or None}


def caps(lengths: Iterable[float]) -> Iterator[Sequence[Deviation]]:
    longest = float(max(lengths, default=0))
    return ([each.at(longest)] for each in (fixed_cap, cap_never_above))


class DiscountedReturns(Operation):
    """The return from each step."""

    name = "discounted_returns"
    takes = "rewards[] gamma"
    gives = "returns[]"
    clauses = ("REIN-1",)
    sweep = 60

    def probes(self, precision: Precision) -> Probes:
        short = [((1, 1), 0.5), ((-1, -1, -1), 1), ((1, 2, 3), 0), ((3,), 0.9), ((1, 0, -2), 0.9)]
        return [*short, ((-1,) * 1000, 1)]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return any_rewards(source, any_length(source), 1), any_gamma(source)

    def call(self, function: Function, arguments: Values) -> Any:
        """Code is written for a list of rewards about as often as for an array."""
        try:
            return function(**arguments | {"rewards": arguments["rewards"].tolist()})
        except (AttributeError, TypeError):
            return function(**arguments)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return scaled_returns(model, given.rewards, given.gamma)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        return {"returns": Rule("REIN-1", returns_tolerance([given.rewards], given.gamma, oracle))}


class CorridorRollout(Operation):
    """One episode in the corridor."""

    name = "corridor_rollout"
    takes = "theta[2] max_steps:integer"
    gives = "actions[]:integer rewards[]"
    clauses = ("SOFT-4", "REIN-2")
    sweep = 80
    random = True
    own_generator = staticmethod(own_rollouts)

    def probes(self, precision: Precision) -> Probes:
        near = 32 * precision.eps
        yield from (((0, 0), 1, tape(u)) for u in (0.25, 0.75, 0.5 + near, 0.5 - near, 0))
        yield (900, 0), 1, tape(0)  # the one draw that equals π(right) in every port
        yield (0, 900), 1, tape(1 - precision.eps)
        yield (0, -0.4), 1, tape(0.1)
        yield from (((1000, 1001), 1, tape(u)) for u in (0.7, 0.76))
        yield from [((11.5, 0), 1, tape(2e-5)), ((0, 11.5), 1, tape(1 - 2e-5))]
        yield from (((0, 0), cap, tape(0.1, 0.9, 0.1)) for cap in (2, 3, 1000))
        yield (0, 12), 1000, tape()
        yield (900, 0), 1100, tape()

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        cap = source.among(1, source.integer(1, 12), source.integer(1, 200), 1000)
        return source.reals(2, source.among(1, 3)), cap, source.draws()

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        p_right = model.part(Softmax).prob_right(given.theta)
        episode = CorridorPlayer(model, given.max_steps, draws).play(p_right)
        return episode.actions, episode.rewards

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        p_error = policy_tolerance(given.theta, oracle)
        require_clear_draws(given.draws[: len(truth.actions)], given.theta, p_error, oracle.model)
        choice = Rule("SOFT-4" if given.max_steps == 1 else "REIN-2")
        return {"actions": choice, "rewards": Rule("REIN-2"), "used": Rule("REIN-2")}

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        return caps(
            len(answer["actions"]) for _, answer in answered if not isinstance(answer, Refusal)
        )


class ReinforceUpdate(Operation):
    """θ and w after learning from a corridor episode. No baseline is sent as w = alpha_w = 0."""

    name = "reinforce_update"
    takes = "theta[2] w actions[]:integer rewards[] alpha_theta alpha_w"
    gives = "theta[2] w"
    clauses = ("REIN-3", "REIN-4", "REIN-5")
    sweep = 120

    def probes(self, precision: Precision) -> Probes:
        yield from (((0, 1), 0, (a,), (r,), 0.1, 0) for a in ACTIONS for r in (-1, -900))
        yield from (((0, 0), 0, (1, 0, 1), (-1, -1, -1), 0.1, alpha_w) for alpha_w in (0, 0.5))
        yield (0, 0), -5, (1,), (-1,), 0.1, 0.5
        yield (-30, 30), 0, (0, 1), (-1, -1), 0.5, 0
        yield (3, -3), -700, (0,) * 1000, (-1,) * 1000, 2**-13, 2**-6

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n = any_length(source)
        w, alpha_w = (source.signed(40), source.power(-3, 0)) if source.one_in(2) else (0, 0)
        episode = any_actions(source, n), any_rewards(source, n, -1)
        alpha_theta = source.power(-5, 0 if n < 4 else -2)
        return source.reals(2, source.among(1, 4, 15)), w, *episode, alpha_theta, alpha_w

    def arguments(self, given: Values) -> Values:
        episode = {name: list(given[name]) for name in ("actions", "rewards")}
        return optional_baseline(super().arguments(given) | episode)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        learner = Learner(model, IN_THE_CORRIDOR, given.theta, given.w)
        learner.learn([corridor_episode(given.actions, given.rewards)], Rates.of(given))
        return learner.theta, learner.w

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        learner = BoundedLearner(oracle, IN_THE_CORRIDOR, given.theta, given.w)
        learner.learn([corridor_episode(given.actions, given.rewards)], Rates.of(given))
        if given.alpha_w:
            return learner.rules("REIN-5", truth)
        return learner.rules("REIN-4" if len(given.actions) > 1 else "REIN-3", truth)


class ReinforceCorridor(Operation):
    """A whole run in the corridor. No baseline is sent as alpha_w = 0."""

    name = "reinforce_corridor"
    takes = "n_episodes:integer alpha_theta alpha_w init_p_right max_steps:integer"
    gives = "totals[] p_right[]"
    clauses = ("REIN-6",)
    sweep = 60
    random = True
    long_runs = staticmethod(corridor_runs)
    own_generator = staticmethod(own_corridor_runs)

    def probes(self, precision: Precision) -> Probes:
        yield from ((1, 0.1, alpha_w, 0.5, 1000, tape(0.1, 0.9, 0.1)) for alpha_w in (0, 0.5))
        yield 2, 250, 0, 0.5, 4, tape(0.25, 0.25, 0.25, 0.25, 0, 0.5, 0)  # π(right) becomes 0
        yield 0, 0.1, 0, 0.5, 1000, tape()
        yield 3, 2**-13, 0, 0.05, 1000, tape()
        yield 3, 0.01, 0.25, 0.3, 4, tape()
        yield 1, 2**-13, 0, 0.05, 1000, itertools.repeat(0.75)
        yield 2, 2**-14, 2**-6, 0.999, 1100, itertools.repeat(0.25)
        for gap in (1e-3, 1e-5, 1e-9)[: 3 if precision is FLOAT64 else 2]:
            yield 1, 0.01, 0, gap, 5, tape(2 * gap, 0.5, 2 * gap)
            yield 1, 0.01, 0, 1 - gap, 5, tape(0.5, 1 - 2 * gap, 0.5)
        yield 2, 0, 0.5, 0.3, 9, tape()
        yield 150, 2**-12, 2**-6, 0.6, 4, tape()
        yield 1100, 2**-12, 2**-6, 0.5, 1, itertools.cycle((0.125, 0.875, 0.25))

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n = source.integer(1, source.among(2, 6, 25))
        p = source.among(0.5, source.real(0.05, 0.95), source.real(0.3, 0.7), source.power(-4, -1))
        cap = source.among(source.integer(1, 12), source.integer(1, 80), 1000 if p > 0.04 else 100)
        alpha_w = source.power(-3, 0) if source.one_in(2) else 0
        alpha_theta = source.power(-4, 0 if cap < 6 else -2)
        return n, alpha_theta, alpha_w, 1 - p if source.one_in(3) else p, cap, source.draws()

    def arguments(self, given: Values) -> Values:
        return optional_baseline(given)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        rates = Rates.of(given)
        return corridor_run(
            model, given.n_episodes, rates, given.init_p_right, given.max_steps, draws
        )

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        near = Rule("REIN-6", corridor_run_tolerance(given, truth, oracle))
        return {"totals": Rule("REIN-6"), "p_right": near, "used": Rule("REIN-6")}

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        answers = [answer for _, answer in answered if not isinstance(answer, Refusal)]
        yield from caps(abs(total) for answer in answers for total in answer["totals"])
        longest = max((answer["p_right"] for answer in answers), key=len, default=())
        for k in np.flatnonzero(np.diff(longest))[:1].tolist():
            yield [episodes_an_update.at(k + 2.0)]
