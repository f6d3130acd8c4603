"""Operations of REINFORCE in the corridor."""

import itertools
from collections.abc import Sequence
from typing import Any

from rlref.conformance.subjects.shared.error_bounds import (
    Learner,
    returns_tolerance,
    softmax_tolerance,
)
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import (
    Operation,
    Probes,
    Record,
    Rule,
    Rules,
    TooClose,
)
from rlref.conformance.subjects.shared.precision import FLOAT64, Precision
from rlref.core.actions import ACTIONS
from rlref.core.randomness import Tape
from rlref.core.reinforce_on_corridor import corridor_rollout, initial_preferences
from rlref.core.softmax import softmax_prob_right

CONSTANT = (1.0,)


def any_length(source: InputSource) -> int:
    return source.integer(1, source.among(1, 3, 3, 12, 12, 50, 50, 300))


def any_rewards(source: InputSource, n: int, usual: float) -> tuple[float, ...]:
    return source.bulk().reals(n, source.among(2, 200)) if source.one_in(2) else (usual,) * n


def any_actions(source: InputSource, n: int) -> tuple[int, ...]:
    bulk = source.bulk()
    return tuple(bulk.among(*ACTIONS) for _ in range(n))


def any_gamma(source: InputSource) -> float:
    return source.among(1, 0.99, source.real(0, 1), source.real(0.9, 1))


def require_clear_draws(draws: Sequence[float], theta: Sequence[float], p_error: float) -> None:
    p, is_exact = softmax_prob_right(theta), abs(theta[0] - theta[1]) > 800
    if not is_exact and any(abs(u - p) <= p_error for u in draws):
        raise TooClose


def optional_baseline(arguments: Values) -> Values:
    return arguments | {"alpha_w": arguments["alpha_w"] or None}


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

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {"returns": Rule("REIN-1", returns_tolerance(given.rewards, given.gamma, precision))}


class CorridorRollout(Operation):
    """One episode in the corridor."""

    name = "corridor_rollout"
    takes = "theta[2] max_steps:integer"
    gives = "actions[]:integer rewards[]"
    clauses = ("SOFT-4", "REIN-2")
    sweep = 80
    random = True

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

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        p_error = softmax_tolerance(given.theta, precision)
        require_clear_draws(given.draws[: len(truth.actions)], given.theta, p_error)
        choice = Rule("SOFT-4" if given.max_steps == 1 else "REIN-2")
        return {"actions": choice, "rewards": Rule("REIN-2"), "used": Rule("REIN-2")}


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

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        learner = Learner([given.theta[:1], given.theta[1:]], given.w, precision)
        steps = [(CONSTANT, 0.0, a, r) for a, r in zip(given.actions, given.rewards, strict=True)]
        learner.learn(steps, given.alpha_theta, given.alpha_w, 1.0)
        clause = "REIN-5" if given.alpha_w else "REIN-4" if len(steps) > 1 else "REIN-3"
        return learned(clause, truth, learner)


def learned(clause: str, truth: Record, learner: Learner) -> Rules:
    return {
        "theta": Rule(clause, learner.tolerance(truth.theta, learner.theta_error)),
        "w": Rule(clause, learner.tolerance([truth.w], learner.w_error)),
    }


class ReinforceCorridor(Operation):
    """A whole run in the corridor. No baseline is sent as alpha_w = 0."""

    name = "reinforce_corridor"
    takes = "n_episodes:integer alpha_theta alpha_w init_p_right max_steps:integer"
    gives = "totals[] p_right[]"
    clauses = ("REIN-6",)
    has_long_runs = True
    sweep = 60
    random = True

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

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        left, right = initial_preferences(given.init_p_right)
        learner, draws = Learner([[left], [right]], 0.0, precision), Tape(given.draws)
        learner.theta_error = 4 * precision.eps * (1 + abs(left))
        worst = 0.0
        for _ in range(given.n_episodes):
            (theta, p_error), first = learner.policy(CONSTANT, 0.0), draws.used
            episode = corridor_rollout(theta, given.max_steps, draws)
            require_clear_draws(given.draws[first : draws.used], theta, p_error)
            steps = [(CONSTANT, 0.0, a, reward) for a, reward in zip(*episode, strict=True)]
            learner.learn(steps, given.alpha_theta, given.alpha_w, 1.0)
            worst = max(worst, learner.policy(CONSTANT, 0.0)[1])
        exact, near = Rule("REIN-6"), Rule("REIN-6", learner.tolerance(truth.p_right, worst))
        return {"totals": exact, "p_right": near, "used": exact}
