"""Operations on CartPole and the linear policy."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, ClassVar

from rlref.conformance.subjects.cartpole.known_episodes import DRIFTING, DRIFTING_DRAWS
from rlref.conformance.subjects.shared.error_bounds import (
    clear_action,
    require_clear_episodes,
    require_clear_of_limits,
    step_tolerances,
)
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import Operation, Probes, Record, Rule, Rules
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64, Precision
from rlref.core.actions import ACTIONS
from rlref.core.cartpole import (
    TAU,
    THETA_LIMIT,
    X_LIMIT,
    cartpole_observe,
    cartpole_reset,
    has_failed,
    to_float32,
)
from rlref.core.policy import dot
from rlref.core.randomness import Tape

REST = (0, 0, 0, 0)
COMPONENTS = ("x", "x_dot", "theta", "theta_dot")
COMPONENT_CLAUSES = ("CART-1", "CART-2", "CART-1", "CART-2")
LIMITS = ((0, X_LIMIT), (2, THETA_LIMIT))
# How near a limit, as a share of it, a float32 port may go either way (CART-3).
FLOAT32_BAND = 1.5 * FLOAT32.eps
# Policies that hold the pole while they run off the track, in under 200 steps.
RUNAWAYS = (0, -0.25, 2, 2), (-1, 0, 12, 2), (0, -1, 12, 1)


def placed(index: int, position: float, velocity: float = 0.0) -> tuple[float, ...]:
    return (position, velocity, 0, 0) if index == 0 else (0, 0, position, velocity)


def edge_states(precision: Precision) -> list[tuple[float, ...]]:
    """Each limit from both sides: at rest, ever nearer and then exactly; and while crossing it."""
    states = []
    for (index, limit), side in itertools.product(LIMITS, (1, -1)):
        gaps = [0.3, 0.03, 1e-3, 1e-4, 1e-5, 1.4e-6, 2.5 * FLOAT32.eps]
        places = [limit * (1 + way * gap) for gap in gaps for way in (1, -1)]
        if precision is FLOAT64:
            places += [limit * (1 + gap) for gap in (1e-8, -1e-8, 1e-11, -1e-11)]
            beyond = math.nextafter(limit, math.inf)
            places += [limit, beyond, math.nextafter(beyond, math.inf)]
        states += [placed(index, side * place) for place in places]
        states += [
            placed(index, side * round(limit - way * 0.01, 2), side * way) for way in (1, -1)
        ]
    return [*states, (2.39, 1, 0.2, 1), (-2.39, -1, 0.2, 1)]


def any_state(source: InputSource) -> tuple[float, ...]:
    region = source.among("upright", "upright", "edge", "fast", "anywhere", "tiny")
    bounds = {
        "fast": (2.4, 30, 0.21, 30),
        "anywhere": (50, 200, 7, 60),
        "tiny": (1e-3, 1e-3, 1e-3, 1e-3),
    }.get(region, (2.4, 4, 0.21, 4))
    state = [source.signed(bound) for bound in bounds]
    if region == "edge":
        index, limit = source.among(*LIMITS)
        landing = source.among(1, -1) * limit * (1 + source.among(1, -1) * source.power(-12, -1))
        state[index] = landing - TAU * state[index + 1]
    return tuple(state)


class CartpoleStep(Operation):
    """One step of CartPole."""

    name = "cartpole_step"
    takes = "state[4] action:integer"
    gives = "x x_dot theta theta_dot reward terminated:integer"
    clauses: ClassVar[tuple[str, ...]] = ("CART-1", "CART-2", "CART-3", "CART-4")
    sweep = 1500

    def probes(self, precision: Precision) -> Probes:
        states = REST, (0, 0, 0.1, 0), (1, -2, 0.2, 3), (-1, 8, -0.2, -12), (9, 100, 4, -40)
        yield from itertools.product(states, (1, 0))
        yield from ((state, 1) for state in edge_states(precision))

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return any_state(source), source.among(*ACTIONS)

    def unpack(self, result: Any) -> Sequence[Any]:
        state, *rest = result
        return *state, *rest

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        state = given.state
        tolerances = step_tolerances(state, math.sin(state[2]), math.cos(state[2]), precision)
        band = FLOAT32_BAND if precision is FLOAT32 else 0.0
        # A position with no velocity does not move, so it can be judged to the last bit.
        errors = [(tolerances[i] if state[i + 1] else 0.0) + band * limit for i, limit in LIMITS]
        require_clear_of_limits([getattr(truth, name) for name in COMPONENTS], *errors)
        rules = dict(zip(COMPONENTS, map(Rule, COMPONENT_CLAUSES, tolerances), strict=True))
        if not has_failed(tuple(s * (1 + band) for s in state)):
            rules["reward"] = Rule("CART-4")
        return rules | {"terminated": Rule("CART-3")}


class CartpoleTimedStep(CartpoleStep):
    """One step of CartPole, after `elapsed` earlier steps of its episode."""

    name = "cartpole_timed_step"
    takes = f"{CartpoleStep.takes} elapsed:integer"
    gives = f"{CartpoleStep.gives} truncated:integer"
    clauses = (*CartpoleStep.clauses, "CART-5")
    sweep = 500

    def probes(self, precision: Precision) -> Probes:
        states = REST, (2.39, 1, 0, 0), (-2.39, -1, 0, 0), (0, 0, 0.2, 1), (0, 0, -0.2, -1)
        yield from itertools.product(states, [1], (499, 498, 0, 199))
        yield from ((state, 0, 7) for state in edge_states(precision)[::3])

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return *super().any_inputs(source), source.among(
            source.integer(0, 499), source.integer(497, 499)
        )

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        rules = super().rules(given, truth, precision) | {"truncated": Rule("CART-5")}
        return rules | {"terminated": Rule("CART-5")} if truth.truncated else rules


class CartpoleReset(Operation):
    """A start state."""

    name = "cartpole_reset"
    takes = ""
    gives = "state[4]"
    clauses = ("CART-6",)
    sweep = 100
    random = True

    def probes(self, precision: Precision) -> Probes:
        return [(tape(0, 0.25, 0.5, 0.75),), (tape(*[1 - precision.eps] * 4),), (tape(0, 0, 0, 0),)]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return (source.draws(),)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {"state": Rule("CART-6", 0.4 * precision.eps), "used": Rule("CART-6")}


class CartpoleObserve(Operation):
    """What a policy sees of a state."""

    name = "cartpole_observe"
    takes = "state[4]"
    gives = "observation[4]:float32"
    clauses = ("CART-7",)
    sweep = 100

    def probes(self, precision: Precision) -> Probes:
        return [((1 / 3, -200 / 3, 2 / 3, 1e-9 / 3),), ((-6, 9, -1, 9),)]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        # A reply with few digits is read as a float32, which would hide a missing rounding.
        return (tuple(value * (1 + 2**-30) for value in any_state(source)),)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        return {"observation": Rule("CART-7")}


def nearly_orthogonal(theta: Sequence[float], seen: Sequence[float], gap: float) -> list[float]:
    """θ with its last weight set so that θ·obs is about `gap` of the size of its terms."""
    return [*theta[:-1], -dot(theta[:-1], seen[:-1]) / (seen[-1] or 1) * (1 + gap)]


class LinearPolicy(Operation):
    """The linear policy's action. The two lists have the same length."""

    name = "linear_policy"
    takes = "theta[] observation[]"
    gives = "action:integer"
    clauses = ("POL-1",)
    sweep = 300

    def probes(self, precision: Precision) -> Probes:
        yield from ((REST, seen) for seen in [(1, 2, 3, 4), (-1, -2, -3, -4)])
        yield from (((1, 2, 0, 0), seen) for seen in [REST, (0, 0, 1, 1)])
        for i, size in itertools.product(range(4), (1, -1, 1e-25)):
            yield tuple(size * (j == i) for j in range(4)), (1, 1, 1, 1)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        n, bulk = source.among(4, source.integer(1, 8)), source.bulk()
        theta = bulk.reals(n, source.among(2, 1000))
        seen = tuple(map(to_float32, bulk.reals(n, source.among(3, 30))))
        if source.one_in(2):
            return nearly_orthogonal(theta, seen, source.among(1, -1) * source.power(-13, 0)), seen
        return theta, seen

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        clear_action(given.theta, given.observation, precision)
        return {"action": Rule("POL-1")}


class EvaluatePolicy(Operation):
    """A linear policy's mean reward on CartPole."""

    name = "evaluate_policy"
    takes = "theta[4] n_episodes:integer"
    gives = "score"
    clauses = ("POL-2",)
    has_long_runs = True
    sweep = 70
    random = True

    def probes(self, precision: Precision) -> Probes:
        yield from [(REST, 1, tape()), (REST, 10, tape()), ((0, 0, 1, 0), 2, tape())]
        yield from ((DRIFTING, n, itertools.cycle(DRIFTING_DRAWS)) for n in (1, 3))
        yield REST, 60, tape()  # more than 500 steps in all
        for theta, u in itertools.product(RUNAWAYS, (0.125, 0.875)):
            yield theta, 1, tape(*[u] * 4)

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        theta, draws = source.reals(4, source.among(1, 1, 1000)), source.draws()
        if source.one_in(3):
            # The first action then turns on the observation having been rounded to float32.
            first = list(itertools.islice(draws, 4))
            seen = cartpole_observe(cartpole_reset(Tape(first)))
            gap = source.among(1e-11, -1e-11)
            return nearly_orthogonal(theta, seen, gap), 1, itertools.chain(first, draws)
        if source.one_in(3):
            theta = tuple(
                round(weight * source.real(0.5, 1.5), 4) for weight in source.among(*RUNAWAYS)
            )
        return theta, source.integer(1, 4), draws

    def arguments(self, given: Values) -> Values:
        return {"env_name": "CartPole-v1"} | super().arguments(given)

    def rules(self, given: Record, truth: Record, precision: Precision) -> Rules:
        draws, n = Tape(given.draws), given.n_episodes
        doubtful_steps = require_clear_episodes(given.theta, 0.0, n, draws, precision)
        tolerance = 4 * precision.eps * truth.score + doubtful_steps / n
        return {"score": Rule("POL-2", tolerance), "used": Rule("POL-2")}
