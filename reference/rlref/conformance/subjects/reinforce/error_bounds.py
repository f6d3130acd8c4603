"""How far rounding can take a correct learner from the model's, over an update or a whole run."""

import itertools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from rlref.conformance.subjects.cartpole.error_bounds import BoundedCartPole
from rlref.conformance.subjects.cartpole.known_episodes import known_episode
from rlref.conformance.subjects.reinforce import cartpole_stages
from rlref.conformance.subjects.reinforce.learner_stages import Theta
from rlref.conformance.subjects.reinforce.model import (
    CONSTANT_FEATURE,
    IN_THE_CORRIDOR,
    ON_CARTPOLE,
    CorridorPlayer,
    Episode,
    Learner,
    PolicyForm,
    Rates,
    Softmax,
    batch_returns,
    first_preferences,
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


def policy_tolerance(theta: Preferences, oracle: Oracle) -> float:
    softmax = oracle.model.part(Softmax)
    logits = softmax.logits(softmax.as_stored(theta))
    if not oracle.model.deviations:
        return softmax_tolerance(logits, oracle.precision)
    return 2 * max(softmax_tolerance(pair, oracle.precision) for pair in (logits, logits[::-1]))


def returns_tolerance(batch: Sequence[Vector], gamma: float, oracle: Oracle) -> float:
    sizes = (discounted_returns([abs(reward) for reward in rewards], gamma) for rewards in batch)
    share = (max(map(len, batch)) + 4) * oracle.precision.eps
    tolerance = share * max(itertools.chain(*sizes), default=0.0)
    if oracle.model.deviations:
        tolerance += sensitivity(oracle.model, batch, gamma, share)
    return tolerance


def sensitivity(model: Model, batch: Sequence[Vector], gamma: float, share: float) -> float:
    """How far the model's returns move when the rewards are off by this share of their size.

    Scaling can magnify rounding without limit, as when all the returns are equal.
    """
    returns, moved = np.array(batch_returns(model, batch, gamma)), 0.0
    for pattern in (1, 1, 1), (1, -1, 0.5), (-0.5, 0, 1):
        shares = itertools.cycle(pattern)
        nudged = [[reward * (1 + share * next(shares)) for reward in each] for each in batch]
        moved = max(moved, np.abs(batch_returns(model, nudged, gamma) - returns).max(initial=0))
    if not moved < LOOSEST * max(np.abs(returns).max(initial=0), 1):
        raise TooClose
    return 4 * moved


def require_clear_draws(
    draws: Sequence[float], theta: Preferences, p_error: float, model: Model
) -> None:
    p = model.part(Softmax).prob_right(theta)
    is_exact = abs(theta[0] - theta[1]) > 800 and p in (0, 1)
    turning_points = (p, 1 - p) if model.deviations else (p,)  # a model may mirror its draws
    if not is_exact and any(abs(u - point) <= p_error for u in draws for point in turning_points):
        raise TooClose


class BoundedLearner(Learner):
    """The model's learner, with bounds on how far a correct port's θ and w can be from its own."""

    def __init__(self, oracle: Oracle, form: PolicyForm, theta: Theta, w: float = 0.0) -> None:
        super().__init__(oracle.model, form, theta, w)
        self.precision = oracle.precision
        self.theta_error = self.w_error = 0.0
        # The bounds are derived for the reference's rule. A deviation may magnify a step's error.
        self.slack = 8 if oracle.model.deviations else 1

    def p_error(self, observation: Vector, doubt: float = 0.0) -> float:
        """The bound on π(right), given an observation that may be `doubt` off."""
        preferences = self.form.preferences(self.theta, observation)
        p, reach = self.softmax.prob_right(preferences), math.hypot(*observation)
        size = math.hypot(*self.form.weights(self.theta))
        error = self.theta_error * reach + size * (doubt + 2 * self.precision.eps * reach)
        return 2 * p * (1 - p) * error + softmax_tolerance(preferences, self.precision)

    def learn(self, batch: Sequence[Episode], rates: Rates) -> None:
        self.rates, self.doubts = rates, [doubt for episode in batch for doubt in episode.doubts]
        rewards = [episode.rewards for episode in batch]
        self.g_error = returns_tolerance(rewards, rates.gamma, Oracle(self.model, self.precision))
        are_whole = all(reward.is_integer() for each in rewards for reward in each)
        if rates.gamma == 1 and are_whole and not self.model.deviations:
            self.g_error = 0.0  # sums of small whole numbers are exact
        super().learn(batch, rates)

    def take_step(
        self, theta: Theta, w: float, t: int, observation: Vector, g: float, rate: float
    ) -> None:
        eps, (_, alpha_w, gamma) = self.precision.eps, self.rates
        doubt = self.doubts[t] if self.doubts else 0.0
        advantage = abs(g - self.w) if self.slack == 1 else abs(g) + abs(self.w)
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
        size = max(map(abs, values), default=0.0)
        return self.slack * max(64 * self.precision.eps * (1 + size), error)

    def rules(self, clause: str, truth: Record) -> Rules:
        return {
            "theta": Rule(clause, self.tolerance(truth.theta, self.theta_error)),
            "w": Rule(clause, self.tolerance([truth.w], self.w_error)),
        }

    def require_clear_draws(
        self, draws: Sequence[float], observation: Vector, doubt: float = 0.0
    ) -> None:
        preferences = self.form.preferences(self.theta, observation)
        require_clear_draws(
            draws, preferences, self.slack * self.p_error(observation, doubt), self.model
        )


def corridor_run_tolerance(given: Record, truth: Record, oracle: Oracle) -> float:
    """That on each recorded π(right)."""
    theta = first_preferences(oracle.model, given.init_p_right)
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
    tape = Tape(given.draws)
    learner = BoundedLearner(oracle, ON_CARTPOLE, oracle.model[cartpole_stages.first_rows](tape))
    learner.theta_error = 64 * oracle.precision.eps * float(np.abs(learner.theta).sum())
    env = BoundedCartPole(learners_cartpole(oracle.model), oracle.precision)
    play = partial(clear_episode, learner, env, tape)
    list(learner.train(play, given.n_episodes, Rates.of(given), env.env.physics.time_limit))
    return learner.tolerance(truth.theta, learner.theta_error)


def clear_episode(learner: BoundedLearner, env: BoundedCartPole, tape: Tape) -> Episode:
    """The learner's next episode, with the doubt on each observation."""
    observations: list[Vector] = []
    actions: list[Action] = []
    doubts: list[float] = []

    def act(observation: Vector) -> Action:
        doubt = math.hypot(*env.doubts())
        learner.require_clear_draws([tape.draws[tape.used]], observation, doubt)
        doubts.append(doubt)
        observations.append(observation)
        actions.append(learner.softmax.sample(learner.prob_right(observation), tape))
        return actions[-1]

    greedy = [right - left for left, right in zip(*learner.theta, strict=True)]
    known, first = known_episode(greedy, tape, learner.model), tape.used + 4
    try:
        rewards = [reward for _, _, reward in play_episode(env, act, tape)]
    except TooClose:
        # Under draws of one half the policy is greedy, and the length may still be known.
        if not known or known.shortest != known.longest:
            raise
        deciding = tape.draws[first : first + known.longest]
        if sum(abs(u - 0.5) > 1 / GRID for u in deciding) > known.strays:
            raise
        if learner.model[cartpole_stages.is_cut_off](False, known.longest - 1):
            raise
        n_unknown = known.longest - len(actions)
        observations += [UNKNOWN_OBSERVATION] * n_unknown
        actions += [LEFT] * n_unknown
        doubts += [UNKNOWN_DOUBT] * n_unknown
        rewards, tape.used = [1.0] * known.longest, first + known.longest
    stored = learner.model[cartpole_stages.stored](observations, env.env.observe(env.env.state))
    if stored is not observations:  # then each has at most the doubt of the episode's last
        doubts = [max(*doubts, math.hypot(*env.doubts()))] * len(doubts)
    return Episode(stored, actions, rewards, doubts)
