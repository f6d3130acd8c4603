"""Operations on CartPole and the linear policy."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from rlref.conformance.subjects.cartpole.episode_stages import other_time_limit
from rlref.conformance.subjects.cartpole.error_bounds import (
    FLOAT32_BAND,
    clear_action,
    require_clear_episodes,
    require_clear_of_limits,
    step_tolerances,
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
from rlref.conformance.subjects.cartpole.measuring import (
    answered_steps,
    close_in_on_the_limits,
    measured_deviations,
    measured_ranges,
)
from rlref.conformance.subjects.cartpole.model import Evaluation, Physics
from rlref.conformance.subjects.cartpole.own_generator import own_evaluations, own_starts
from rlref.conformance.subjects.cartpole.policy_stages import scored_episode_cap
from rlref.conformance.subjects.shared.cases import Answer, Answered, Case, Refusal
from rlref.conformance.subjects.shared.error_bounds import Rule, Rules
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.inputs import InputSource, tape
from rlref.conformance.subjects.shared.operation import Ask, Operation, Probes
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32, Precision
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.core.cartpole import (
    START_RANGE,
    cartpole_observe,
    cartpole_reset,
    to_float32,
)
from rlref.core.notation import ACTIONS, RIGHT
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

# A step changes the pole's speed by about 0.3, so a state this near rest is seldom a true one.
WIDEST_START = 0.11
COMPONENT_CLAUSES = ("CART-1", "CART-2", "CART-1", "CART-2")

# Farther than a step of any usual length moves a position, for each unit of speed and one more.
LEAST_JUMP = 0.1


class CartpoleStep(Operation):
    """One step of CartPole."""

    name = "cartpole_step"
    takes = "state[4] action:integer"
    gives = "x x_dot theta theta_dot reward terminated:integer"
    clauses: ClassVar[tuple[str, ...]] = ("CART-1", "CART-2", "CART-3", "CART-4")
    sweep = 1500
    solves_for_numbers = False
    is_timed: ClassVar[bool] = False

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
        physics, elapsed = model.part(Physics), getattr(given, "elapsed", 0)
        state, reward, terminated, truncated = physics.step(given.state, given.action, elapsed)
        if physics.shows_a_start(terminated, truncated, elapsed):
            state = REST  # which stands for any start
        return (state, reward, terminated, truncated)[: 4 if self.is_timed else 3]

    def rules(self, given: Record, truth: Record, oracle: Oracle) -> Rules:
        state, physics = given.state, oracle.model.part(Physics)
        tolerances = step_tolerances(state, math.sin(state[2]), math.cos(state[2]), oracle)
        band = FLOAT32_BAND if oracle.precision is FLOAT32 else 0.0
        after = physics.advance(state, given.action, math.sin(state[2]), math.cos(state[2]))
        # A position with no velocity does not move, so it can be judged to the last bit.
        x_error, theta_error = (
            (tolerances[i] if state[i + 1] or after[i] != state[i] else 0.0) + band * limit
            for i, limit in physics.limits.items()
        )
        require_clear_of_limits(physics, physics.judged_state(state, after), x_error, theta_error)
        rules = dict(zip(COMPONENTS, map(Rule, COMPONENT_CLAUSES, tolerances), strict=True))
        if not physics.has_failed([value * (1 + band) for value in state]):
            rules["reward"] = Rule("CART-4")
        return rules | {"terminated": Rule("CART-3")}

    def as_read(self, case: Case, answer: Answer) -> Answered:
        """A start in place of the state that ends an episode is no fault of the physics."""
        if isinstance(answer, Refusal) or not all(
            abs(answer[name]) <= WIDEST_START for name in COMPONENTS
        ):
            return case, answer
        is_flagged = answer["terminated"] or answer.get("truncated")
        if not case.expected.keys() >= set(COMPONENTS):
            return case, answer
        errors = [abs(answer[name] - case.expected[name].value) for name in COMPONENTS]
        # Other forces leave the positions as they are, and another integrator the velocities.
        if (
            not (is_flagged or case.request.get("elapsed"))
            or min(max(errors[::2]), max(errors[1::2])) < 1e-4
        ):
            return case, answer
        x, x_dot, theta, theta_dot = case.request["state"]
        has_jumped = abs(answer["x"] - x) > LEAST_JUMP * (1 + abs(x_dot)) or abs(
            answer["theta"] - theta
        ) > LEAST_JUMP * (1 + abs(theta_dot))
        if has_jumped:
            clause = "CART-3" if answer["terminated"] else self.clauses[-1]
            expected = {name: case.expected[name]._replace(clause=clause) for name in COMPONENTS}
            restarted = dict.fromkeys(COMPONENTS, 0.0) | {"restarted": 1.0}
            return Case(case.request, case.expected | expected), answer | restarted
        if not is_flagged and max(abs(answer[name]) for name in COMPONENTS) > START_RANGE:
            return case, answer
        # So near, it could be a start or other physics. Other cases show either.
        rest = {name: each for name, each in case.expected.items() if name not in COMPONENTS}
        return Case(case.request, rest), answer

    def follow_up(self, ask: Ask) -> None:
        def ends(state: tuple[float, ...], elapsed: int) -> bool | None:
            if (answer := ask((state, RIGHT, elapsed)[: len(self.request)])) is None:
                return None
            return isinstance(answer, Refusal) or any(
                map(answer.get, ("terminated", "truncated", "restarted"))
            )

        close_in_on_the_limits(ends, self.is_timed)

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        return measured_deviations(answered_steps(answered, oracle.precision), oracle.model)


class CartpoleTimedStep(CartpoleStep):
    """One step of CartPole, after `elapsed` earlier steps of its episode."""

    name = "cartpole_timed_step"
    takes = f"{CartpoleStep.takes} elapsed:integer"
    gives = f"{CartpoleStep.gives} truncated:integer"
    clauses = (*CartpoleStep.clauses, "CART-5")
    sweep = 500
    is_timed = True

    def probes(self, precision: Precision) -> Probes:
        states = REST, (2.39, 1, 0, 0), (-2.39, -1, 0, 0), (0, 0, 0.2, 1), (0, 0, -0.2, -1)
        yield from itertools.product(states, [1], (499, 498, 0, 199))
        yield from ((state, 0, 7) for state in edge_states(precision)[::3])

    def any_inputs(self, source: InputSource) -> tuple[Any, ...]:
        return *super().any_inputs(source), source.among(
            source.integer(0, 499), source.integer(497, 499)
        )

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
        widest = max(abs(end) for ends in oracle.model.part(Physics).start_ranges for end in ends)
        size = max(1.0, *(abs(value) / (START_RANGE * 1.001) for value in (widest, *truth.state)))
        slack = 8 if oracle.model.deviations else 1
        return {
            "state": Rule("CART-6", 0.4 * oracle.precision.eps * size * slack),
            "used": Rule("CART-6"),
        }

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        """The probes draw both ends of each range."""
        starts = np.array(
            [answer["state"] for _, answer in answered if not isinstance(answer, Refusal)]
        )
        return ([each] for each in measured_ranges(starts, unseen=0))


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
        return {"score": Rule("POL-2", abs(tolerance)), "used": Rule("POL-2")}

    def measured(
        self, answered: Sequence[Answered], oracle: Oracle
    ) -> Iterator[Sequence[Deviation]]:
        single = [
            answer["score"]
            for case, answer in answered
            if not isinstance(answer, Refusal) and case.request["n_episodes"] == 1
        ]
        longest = max(single, default=0)
        for steps in longest, longest + 1:
            yield from ([each.at(steps)] for each in (other_time_limit, scored_episode_cap))
