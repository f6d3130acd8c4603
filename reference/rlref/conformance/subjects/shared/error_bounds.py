"""Bounds on rounding error, carried through whole runs so that no case sits on a decision."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from rlref.conformance.subjects.cartpole.known_episodes import known_episode
from rlref.conformance.subjects.shared.operation import TooClose
from rlref.conformance.subjects.shared.precision import Precision
from rlref.core import cartpole
from rlref.core.actions import Action
from rlref.core.cartpole import State, cartpole_reset, cartpole_timed_step, to_float32
from rlref.core.policy import dot, linear_policy
from rlref.core.randomness import Draws, Tape
from rlref.core.reinforce import discounted_returns, reinforce_step
from rlref.core.softmax import softmax_prob_right

# Past this, an error bound is no longer a small perturbation, and would let faults through.
LOOSEST = 0.02


def softmax_tolerance(theta: Sequence[float], precision: Precision) -> float:
    left, right = theta
    size = 0.0 if abs(left - right) > 50 else max(abs(left), abs(right))
    return 8 * precision.eps * (1 + softmax_prob_right(theta) * size)


def step_tolerances(state: Any, sin: Any, cos: Any, precision: Precision) -> list[Any]:
    """CART-1's and CART-2's tolerances, for numbers or arrays of them."""
    x, x_dot, theta, theta_dot = map(abs, state)
    # Under these signs every term of both accelerations pulls the same way.
    aligned = cartpole.advance((x, x_dot, theta, theta_dot), 1, abs(sin), -abs(cos))
    return [16 * precision.eps * size for size in aligned]


def leeway(tolerance: Any, error: Any, precision: Precision) -> Any:
    """How far two ports with one fault may differ: the fault's own effect is rounded too."""
    return tolerance + (tolerance > 0) * 64 * precision.eps * abs(error)


def require_clear_of_limits(state: Sequence[float], x_error: float, theta_error: float) -> None:
    x_gap = abs(state[0]) - cartpole.X_LIMIT
    theta_gap = abs(state[2]) - cartpole.THETA_LIMIT
    surely_failed = x_gap > x_error or theta_gap > theta_error
    if not surely_failed and (abs(x_gap) < x_error or abs(theta_gap) < theta_error):
        raise TooClose


Chooser = Callable[[State, list[float]], Action]


def grown(errors: Sequence[float], state: State, precision: Precision) -> State:
    """Bounds on a port's error in each component, after a step from a state that has not failed.

    The factors bound the accelerations' derivatives in θ and ω, and their sizes, within the limits.
    """
    x_error, x_dot_error, theta_error, theta_dot_error = errors
    x, x_dot, theta, theta_dot = map(abs, state)
    rounding, tau = 16 * precision.eps, cartpole.TAU
    x_acc_error = 2 * theta_error + 0.1 * theta_dot_error
    theta_acc_error = 21 * theta_error + 0.15 * theta_dot_error
    return (
        x_error + tau * x_dot_error + rounding * (x + tau * x_dot),
        x_dot_error + tau * x_acc_error + rounding * (x_dot + tau * 11),
        theta_error + tau * theta_dot_error + rounding * (theta + tau * theta_dot),
        theta_dot_error + tau * theta_acc_error + rounding * (theta_dot + tau * 19),
    )


def follow_episode(choose: Chooser, draws: Draws, precision: Precision) -> None:
    """Play an episode, telling `choose` each observation and how far a port's could be from it."""
    state, errors, done = cartpole_reset(draws), (precision.eps,) * 4, False
    elapsed = 0
    while not done:
        pairs = zip(state, errors, strict=True)
        doubts = [to_float32(s + error) - to_float32(s - error) for s, error in pairs]
        action = choose(cartpole.cartpole_observe(state), doubts)
        errors = grown(errors, state, precision)
        state, _, terminated, truncated = cartpole_timed_step(state, action, elapsed)
        band = 2 * precision.eps  # in which a port may go either way (CART-3)
        x_error = errors[0] + band * cartpole.X_LIMIT
        require_clear_of_limits(state, x_error, errors[2] + band * cartpole.THETA_LIMIT)
        elapsed, done = elapsed + 1, terminated or truncated


def clear_action(
    theta: Sequence[float], seen: Sequence[float], precision: Precision, doubt: float = 0.0
) -> Action:
    """The linear policy's action, if it is the same for every sum within `doubt` (POL-1)."""
    size = sum(abs(t * s) for t, s in zip(theta, seen, strict=True))
    if abs(dot(theta, seen)) < 8 * precision.eps * size + doubt:
        raise TooClose
    return linear_policy(theta, seen)


def require_clear_episodes(
    theta: Sequence[float], theta_error: float, n_episodes: int, draws: Tape, precision: Precision
) -> int:
    """Returns by how many steps a correct port's episodes may differ from ours, in all."""
    doubtful_steps = 0
    sizes = [abs(weight) for weight in theta]

    def choose(seen: State, doubts: list[float]) -> Action:
        doubt = dot(sizes, doubts) + theta_error * sum(map(abs, seen))
        return clear_action(theta, seen, precision, doubt)

    for _ in range(n_episodes):
        if known := known_episode(theta, draws):
            cartpole_reset(draws)
            doubtful_steps += known.longest - known.shortest
        else:
            follow_episode(choose, draws, precision)
    return doubtful_steps


class Learner:
    """REINFORCE's θ and w, with a bound on how far a correct port's can be from them.

    θ is a row of weights for each action. The corridor is the case of one feature, always 1.
    """

    def __init__(self, rows: Sequence[Sequence[float]], w: float, precision: Precision) -> None:
        self.left, self.right = list(rows[0]), list(rows[1])
        self.w, self.precision = w, precision
        self.theta_error = self.w_error = 0.0

    def policy(self, seen: Sequence[float], doubt: float) -> tuple[tuple[float, float], float]:
        """The preferences, and the bound on π(right), given features that may be `doubt` off."""
        preferences = dot(self.left, seen), dot(self.right, seen)
        p, reach = softmax_prob_right(preferences), math.hypot(*seen)
        size = math.hypot(*self.left, *self.right)
        error = self.theta_error * reach + size * (doubt + 2 * self.precision.eps * reach)
        return preferences, 2 * p * (1 - p) * error + softmax_tolerance(preferences, self.precision)

    def learn(
        self,
        steps: Sequence[tuple[Sequence[float], float, Action, float]],
        alpha_theta: float,
        alpha_w: float,
        gamma: float,
    ) -> None:
        """Follow the update through steps of (features, doubt, action, reward)."""
        eps, rewards = self.precision.eps, [step[3] for step in steps]
        g_error = returns_tolerance(rewards, gamma, self.precision)
        if gamma == 1 and all(reward.is_integer() for reward in rewards):
            g_error = 0.0  # sums of small whole numbers are exact
        for t, g in enumerate(discounted_returns(rewards, gamma)):
            seen, doubt, action, _ = steps[t]
            preferences, p_error = self.policy(seen, doubt)
            rate, advantage = alpha_theta * gamma**t, abs(g - self.w)
            d_left, d_right, w = reinforce_step(preferences, self.w, action, g, rate, alpha_w)
            self.left = [weight + d_left * s for weight, s in zip(self.left, seen, strict=True)]
            self.right = [weight + d_right * s for weight, s in zip(self.right, seen, strict=True)]

            rate_error = eps * (4 if gamma == 1 else 4 + t)
            step_error = advantage * (p_error + rate_error) + self.w_error + g_error
            self.theta_error += rate * (step_error * math.hypot(*seen) + advantage * doubt)
            if rate:  # adding nothing rounds nothing
                self.theta_error += eps * math.hypot(*self.left, *self.right)
            self.w_error *= abs(1 - alpha_w)
            self.w_error += alpha_w * (g_error + 2 * eps * advantage) + 2 * eps * abs(w)
            self.w = w
            if self.theta_error > LOOSEST:
                raise TooClose

    def tolerance(self, values: Sequence[float], error: float) -> float:
        return max(64 * self.precision.eps * (1 + max(map(abs, values), default=0.0)), error)


def returns_tolerance(rewards: Sequence[float], gamma: float, precision: Precision) -> float:
    largest = max(discounted_returns([abs(reward) for reward in rewards], gamma), default=0.0)
    return (len(rewards) + 4) * precision.eps * largest
