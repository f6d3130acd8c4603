"""How far rounding can take a correct learner from the model's, over an update or a whole run."""

import math
from collections.abc import Sequence
from functools import partial

from rlref.conformance.subjects.cartpole.error_bounds import BoundedCartPole
from rlref.conformance.subjects.cartpole.known_episodes import known_episode
from rlref.conformance.subjects.reinforce import corridor_stages
from rlref.conformance.subjects.reinforce.learner_stages import Theta
from rlref.conformance.subjects.reinforce.model import (
    CONSTANT_FEATURE,
    IN_THE_CORRIDOR,
    ON_CARTPOLE,
    ZERO_ROWS,
    CorridorPlayer,
    Episode,
    Learner,
    PolicyForm,
    Rates,
    Softmax,
    learners_cartpole,
)
from rlref.conformance.subjects.shared.error_bounds import LOOSEST, Rule, Rules, TooClose
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import GRID
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.episode import play_episode
from rlref.core.notation import LEFT, Action, Vector
from rlref.core.reinforce import discounted_returns
from rlref.core.softmax import Preferences, softmax_prob_right
from rlref.public.randomness import Tape

# Stands for the observation of a step that cannot be followed: it is within 12 of zero.
UNKNOWN_OBSERVATION, UNKNOWN_DOUBT = (0.0,) * 4, 12.0


def softmax_tolerance(theta: Preferences, precision: Precision) -> float:
    left, right = theta
    size = 0.0 if abs(left - right) > 50 else max(abs(left), abs(right))
    return 8 * precision.eps * (1 + softmax_prob_right(theta) * size)


def returns_tolerance(rewards: Sequence[float], gamma: float, precision: Precision) -> float:
    largest = max(discounted_returns([abs(reward) for reward in rewards], gamma), default=0.0)
    return (len(rewards) + 4) * precision.eps * largest


def require_clear_draws(
    draws: Sequence[float], theta: Preferences, p_error: float, model: Model
) -> None:
    p, is_exact = model.part(Softmax).prob_right(theta), abs(theta[0] - theta[1]) > 800
    if not is_exact and any(abs(u - p) <= p_error for u in draws):
        raise TooClose


class BoundedLearner(Learner):
    """The model's learner, with bounds on how far a correct port's θ and w can be from its own."""

    def __init__(self, oracle: Oracle, form: PolicyForm, theta: Theta, w: float = 0.0) -> None:
        super().__init__(oracle.model, form, theta, w)
        self.precision = oracle.precision
        self.theta_error = self.w_error = 0.0
        self.doubts: list[float] = []  # how far off each observation may be; none, if all are exact

    def p_error(self, observation: Vector, doubt: float = 0.0) -> float:
        """The bound on π(right), given an observation that may be `doubt` off."""
        preferences = self.form.preferences(self.theta, observation)
        p, reach = self.softmax.prob_right(preferences), math.hypot(*observation)
        size = math.hypot(*self.form.weights(self.theta))
        error = self.theta_error * reach + size * (doubt + 2 * self.precision.eps * reach)
        return 2 * p * (1 - p) * error + softmax_tolerance(preferences, self.precision)

    def learn(self, episode: Episode, rates: Rates) -> None:
        self.rates = rates
        self.g_error = returns_tolerance(episode.rewards, rates.gamma, self.precision)
        if rates.gamma == 1 and all(reward.is_integer() for reward in episode.rewards):
            self.g_error = 0.0  # sums of small whole numbers are exact
        super().learn(episode, rates)

    def take_step(
        self, theta: Theta, w: float, t: int, observation: Vector, g: float, rate: float
    ) -> None:
        eps, (_, alpha_w, gamma) = self.precision.eps, self.rates
        doubt, advantage = self.doubts[t] if self.doubts else 0.0, abs(g - self.w)
        rate_error = eps * (4 if gamma == 1 else 4 + t)
        p_error = self.p_error(observation, doubt)
        step_error = advantage * (p_error + rate_error) + self.w_error + self.g_error
        self.theta_error += rate * (step_error * math.hypot(*observation) + advantage * doubt)
        if rate:  # adding nothing rounds nothing
            self.theta_error += eps * math.hypot(*self.form.weights(theta))
        self.w_error *= abs(1 - alpha_w)
        self.w_error += alpha_w * (self.g_error + 2 * eps * advantage) + 2 * eps * abs(w)
        if self.theta_error > LOOSEST:
            raise TooClose
        self.theta, self.w = theta, w

    def tolerance(self, values: Sequence[float], error: float) -> float:
        return max(64 * self.precision.eps * (1 + max(map(abs, values), default=0.0)), error)

    def rules(self, clause: str, truth: Record) -> Rules:
        return {
            "theta": Rule(clause, self.tolerance(truth.theta, self.theta_error)),
            "w": Rule(clause, self.tolerance([truth.w], self.w_error)),
        }

    def require_clear_draws(
        self, draws: Sequence[float], observation: Vector, doubt: float = 0.0
    ) -> None:
        preferences = self.form.preferences(self.theta, observation)
        require_clear_draws(draws, preferences, self.p_error(observation, doubt), self.model)


def corridor_run_tolerance(given: Record, truth: Record, oracle: Oracle) -> float:
    """That on each recorded π(right)."""
    theta = oracle.model[corridor_stages.first_theta](given.init_p_right)
    learner, tape = BoundedLearner(oracle, IN_THE_CORRIDOR, theta), Tape(given.draws)
    learner.theta_error = 4 * oracle.precision.eps * (1 + abs(theta[LEFT]))
    player = CorridorPlayer(oracle.model, given.max_steps, tape)

    def play() -> Episode:
        first = tape.used
        episode = player.play(learner.prob_right(CONSTANT_FEATURE))
        learner.require_clear_draws(given.draws[first : tape.used], CONSTANT_FEATURE)
        return episode

    episodes = learner.train(play, given.n_episodes, Rates.of(given), given.max_steps)
    worst = max((learner.p_error(CONSTANT_FEATURE) for _ in episodes), default=0.0)
    return learner.tolerance(truth.p_right, worst)


def cartpole_run_tolerance(given: Record, truth: Record, oracle: Oracle) -> float:
    """That on the final θ."""
    learner, tape = BoundedLearner(oracle, ON_CARTPOLE, ZERO_ROWS), Tape(given.draws)
    env = BoundedCartPole(learners_cartpole(oracle.model), oracle.precision)
    play = partial(clear_episode, learner, env, tape)
    list(learner.train(play, given.n_episodes, Rates.of(given), env.env.physics.time_limit))
    return learner.tolerance(truth.theta, learner.theta_error)


def clear_episode(learner: BoundedLearner, env: BoundedCartPole, tape: Tape) -> Episode:
    """The learner's next episode, with the doubt on each observation left in the learner."""
    observations: list[Vector] = []
    actions: list[Action] = []
    learner.doubts = []

    def act(observation: Vector) -> Action:
        doubt = math.hypot(*env.doubts())
        learner.require_clear_draws([tape.draws[tape.used]], observation, doubt)
        learner.doubts.append(doubt)
        observations.append(observation)
        actions.append(learner.softmax.sample(learner.prob_right(observation), tape))
        return actions[-1]

    greedy = [right - left for left, right in zip(*learner.theta, strict=True)]
    known, first = known_episode(greedy, tape), tape.used + 4
    try:
        rewards = [reward for _, _, reward in play_episode(env, act, tape)]
    except TooClose:
        # Under draws of one half the policy is greedy, and the length may still be known.
        if not known or known.shortest != known.longest:
            raise
        deciding = tape.draws[first : first + known.longest]
        if sum(abs(u - 0.5) > 1 / GRID for u in deciding) > known.strays:
            raise
        n_unknown = known.longest - len(actions)
        observations += [UNKNOWN_OBSERVATION] * n_unknown
        actions += [LEFT] * n_unknown
        learner.doubts += [UNKNOWN_DOUBT] * n_unknown
        rewards, tape.used = [1.0] * known.longest, first + known.longest
    return Episode(observations, actions, rewards)
