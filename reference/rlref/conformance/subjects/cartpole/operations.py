"""Operations on CartPole and the linear policy."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from rlref.conformance.subjects.cartpole.error_bounds import (
    FLOAT32_BAND,
    clear_action,
    require_clear_episodes,
    require_clear_of_limits,
    step_tolerances,
)
from rlref.conformance.subjects.cartpole.fitting import (
    answered_steps,
    close_in_on_the_limits,
    fitted_deviations,
)
from rlref.conformance.subjects.cartpole.inputs import (
    COMPONENTS,
    REST,
    RUNAWAYS,
    any_state,
    edge_states,
    nearly_orthogonal,
)
from rlref.conformance.subjects.cartpole.known_episodes import DRIFTING, DRIFTING_DRAWS
from rlref.conformance.subjects.cartpole.long_runs import evaluations
from rlref.conformance.subjects.cartpole.model import Evaluation, Physics
from rlref.conformance.subjects.cartpole.own_generator import own_evaluations, own_starts
from rlref.conformance.subjects.shared.cases import Answered
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import Ask, Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32, Precision
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.core.cartpole import (
    cartpole_observe,
    cartpole_reset,
    to_float32,
)
from rlref.core.notation import ACTIONS, RIGHT
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

COMPONENT_CLAUSES = ("CART-1", "CART-2", "CART-1", "CART-2")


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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        state, reward, terminated, _ = model.part(Physics).step(given.state, given.action)
        return state, reward, terminated

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        state, physics = given.state, oracle.model.part(Physics)
        tolerances = step_tolerances(state, math.sin(state[2]), math.cos(state[2]), oracle)
        band = FLOAT32_BAND if oracle.precision is FLOAT32 else 0.0
        # A position with no velocity does not move, so it can be judged to the last bit.
        x_error = (tolerances[0] if state[1] else 0.0) + band * physics.x_limit
        theta_error = (tolerances[2] if state[3] else 0.0) + band * physics.theta_limit
        after = [getattr(truth, name) for name in COMPONENTS]
        require_clear_of_limits(physics, after, x_error, theta_error)
        rules = dict(zip(COMPONENTS, map(Rule, COMPONENT_CLAUSES, tolerances), strict=True))
        if not physics.has_failed([value * (1 + band) for value in state]):
            rules["reward"] = Rule("CART-4")
        return rules | {"terminated": Rule("CART-3")}

    def follow_up(self, clause: str, ask: Ask) -> None:
        if clause == "CART-3":
            close_in_on_the_limits(lambda state: ask((state, RIGHT, 0)[: len(self.request)]))

    def fitted(
        self, clause: str, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Deviation]:
        return fitted_deviations(clause, answered_steps(answered, oracle.precision), oracle.model)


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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Physics).step(given.state, given.action, given.elapsed)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        rules = super().rules(given, truth, oracle) | {"truncated": Rule("CART-5")}
        return rules | {"terminated": Rule("CART-5")} if truth.truncated else rules


class CartpoleReset(Operation):
    """A start state."""

    name = "cartpole_reset"
    takes = ""
    gives = "state[4]"
    clauses = ("CART-6",)
    sweep = 100
    random = True
    own_generator = staticmethod(own_starts)

    def probes(self, precision: Precision) -> Probes:
        return [(tape(0, 0.25, 0.5, 0.75),), (tape(*[1 - precision.eps] * 4),), (tape(0, 0, 0, 0),)]

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return (source.draws(),)

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Physics).reset(draws)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        return {"state": Rule("CART-6", 0.4 * oracle.precision.eps), "used": Rule("CART-6")}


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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Physics).observe(given.state)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        return {"observation": Rule("CART-7")}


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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        return model.part(Evaluation).action(given.theta, given.observation)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        clear_action(given.theta, given.observation, oracle)
        return {"action": Rule("POL-1")}


class EvaluatePolicy(Operation):
    """A linear policy's mean reward on CartPole."""

    name = "evaluate_policy"
    takes = "theta[4] n_episodes:integer"
    gives = "score"
    clauses = ("POL-2",)
    sweep = 70
    random = True
    long_runs = staticmethod(evaluations)
    own_generator = staticmethod(own_evaluations)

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

    def answer(self, model: Model, given: Record, draws: Draws) -> Any:
        evaluation = model.part(Evaluation)
        return evaluation.score(evaluation.environment(), given.theta, given.n_episodes, draws)

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        draws, n = Tape(given.draws), given.n_episodes
        doubtful_steps = require_clear_episodes(given.theta, 0.0, n, draws, oracle)
        tolerance = 4 * oracle.precision.eps * truth.score + doubtful_steps / n
        return {"score": Rule("POL-2", tolerance), "used": Rule("POL-2")}
