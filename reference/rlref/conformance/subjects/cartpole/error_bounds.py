"""How far rounding can take a correct CartPole from the model's, in a step and in an episode."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rlref.conformance.subjects.cartpole import motion_stages
from rlref.conformance.subjects.cartpole.known_episodes import known_episode
from rlref.conformance.subjects.cartpole.model import Evaluation, ModelCartPole, Outcome, Physics
from rlref.conformance.subjects.cartpole.motion_stages import Components, Number
from rlref.conformance.subjects.shared.error_bounds import TooClose
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT32, Precision
from rlref.conformance.subjects.shared.stages import REFERENCE, Model
from rlref.core.cartpole import TAU, State, to_float32
from rlref.core.episode import play_episode
from rlref.core.notation import RIGHT, Action, Array, Vector
from rlref.core.policy import dot
from rlref.core.randomness import Draws
from rlref.public.randomness import Tape

# How near a limit, as a share of it, a float32 port may go either way (CART-3).
FLOAT32_BAND = 1.5 * FLOAT32.eps


def step_tolerances(state: Components, sin: Number, cos: Number, oracle: Oracle) -> list[Number]:
    """CART-1's and CART-2's tolerances, for numbers or arrays of them."""
    sizes, physics = tuple(map(abs, state)), oracle.model.part(Physics)
    # Under these signs every term of both of the reference's accelerations pulls the same way.
    aligned = REFERENCE.part(Physics).advance(sizes, RIGHT, abs(sin), -abs(cos))
    if oracle.model.part(moves_otherwise):
        # Other physics may have larger terms, and may carry an acceleration into a position.
        scale, tau = strength(physics) * physics.constants.tau / TAU, physics.constants.tau
        x, x_dot, theta, theta_dot = sizes
        pushed = physics.advance(state, RIGHT, sin, cos)
        x_dot = x_dot + scale * (aligned[1] - x_dot) + abs(pushed[1] - state[1])
        theta_dot = theta_dot + scale * (aligned[3] - theta_dot) + abs(pushed[3] - state[3])
        aligned = x + tau * x_dot, x_dot, theta + tau * theta_dot, theta_dot
    # A rounding to float32 may go the other way after an error of one bit.
    is_rounded = physics.rounding is not motion_stages.rounding.default
    eps = FLOAT32.eps if is_rounded else oracle.precision.eps
    return [16 * eps * size for size in aligned]


def moves_otherwise(model: Model) -> bool:
    return any(stage in vars(motion_stages).values() for stage in model.picks)


def require_clear_of_limits(
    physics: Physics, state: Sequence[float], x_error: float, theta_error: float
) -> None:
    x_gap = abs(state[0]) - physics.x_limit
    theta_gap = abs(state[2]) - physics.theta_limit
    surely_failed = x_gap > x_error or theta_gap > theta_error
    if not surely_failed and (abs(x_gap) < x_error or abs(theta_gap) < theta_error):
        raise TooClose


def grown(
    errors: Sequence[float], state: State, tau: float, strength: float, precision: Precision
) -> State:
    """Bounds on a port's error in each component, after a step from a state that has not failed.

    The factors bound the accelerations' derivatives in θ and ω, and their sizes, within the limits.
    """
    x_error, x_dot_error, theta_error, theta_dot_error = errors
    x, x_dot, theta, theta_dot = map(abs, state)
    rounding = 16 * precision.eps
    x_acc_error = strength * (2 * theta_error + 0.1 * theta_dot_error)
    theta_acc_error = strength * (21 * theta_error + 0.15 * theta_dot_error)
    return (
        x_error + tau * x_dot_error + rounding * (x + tau * x_dot),
        x_dot_error + tau * x_acc_error + rounding * (x_dot + tau * 11 * strength),
        theta_error + tau * theta_dot_error + rounding * (theta + tau * theta_dot),
        theta_dot_error + tau * theta_acc_error + rounding * (theta_dot + tau * 19 * strength),
    )


@lru_cache(maxsize=16)
def strength(physics: Physics) -> float:
    """By how much this physics may exceed the reference's accelerations, and their derivatives."""

    def sizes(physics: Physics) -> Array:
        states = np.array([[0, 0, 0, 0], [0, 0, 0.2, 0], [0, 0, 0.2, 2]]).T
        after = np.array(physics.advance(states, RIGHT, np.sin(states[2]), np.cos(states[2])))
        accelerations = (after - states)[1::2] / physics.constants.tau
        return np.abs([accelerations[1, 0], *np.diff(accelerations[1]), accelerations[0, 0]]) + 0.1

    ratio = float((sizes(physics) / sizes(REFERENCE.part(Physics))).max())
    return 1.0 if ratio <= 1 else 1.25 * ratio


class BoundedCartPole:
    """Watches a model's environment, and raises `TooClose` if a step lands too near a limit."""

    def __init__(self, env: ModelCartPole, precision: Precision) -> None:
        self.env, self.precision = env, precision
        self.strength = strength(env.physics)

    def reset(self, rng: Draws) -> State:
        seen = self.env.reset(rng)
        self.errors = (self.precision.eps * max(1, *(19 * abs(value) for value in seen)),) * 4
        return seen

    def step(self, action: Action) -> Outcome:
        physics = self.env.physics
        before = self.env.state
        self.errors = grown(
            self.errors, before, physics.constants.tau, self.strength, self.precision
        )
        outcome = self.env.step(action)
        band = 2 * self.precision.eps  # in which a port may go either way (CART-3)
        x_error = self.errors[0] + band * physics.x_limit
        theta_error = self.errors[2] + band * physics.theta_limit
        require_clear_of_limits(
            physics, physics.judged_state(before, self.env.state), x_error, theta_error
        )
        return outcome

    def doubts(self) -> list[float]:
        """How far each component of a port's observation could be from the model's."""
        pairs = zip(self.env.state, self.errors, strict=True)
        return [to_float32(value + error) - to_float32(value - error) for value, error in pairs]


def clear_action(theta: Vector, seen: Vector, oracle: Oracle, doubt: float = 0.0) -> Action:
    """The linear policy's action, if it is the same for every sum within `doubt` (POL-1)."""
    evaluation = oracle.model.part(Evaluation)
    size = sum(abs(t * s) for t, s in zip(theta, seen, strict=True))
    if abs(evaluation.weighted_sum(theta, seen)) < 8 * oracle.precision.eps * size + doubt:
        raise TooClose
    return evaluation.action(theta, seen)


def require_clear_episodes(
    theta: Sequence[float], theta_error: float, n_episodes: int, draws: Tape, oracle: Oracle
) -> int:
    """Returns by how many steps a correct port's episodes may differ from the model's, in all."""
    env = BoundedCartPole(oracle.model.part(Evaluation).environment(), oracle.precision)
    sizes = [abs(weight) for weight in theta]

    def act(seen: Vector) -> Action:
        doubt = dot(sizes, env.doubts()) + theta_error * sum(map(abs, seen))
        return clear_action(theta, seen, oracle, doubt)

    doubtful_steps = 0
    for _ in range(n_episodes):
        if known := known_episode(theta, draws, oracle.model):
            env.reset(draws)
            doubtful_steps += known.longest - known.shortest
        else:
            list(play_episode(env, act, draws))
    return doubtful_steps
