"""The softmax policy and REINFORCE, as a model's stages make them.

One learner serves both environments: the corridor is the case of one feature, which is always 1.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE
from rlref.conformance.subjects.cartpole.model import ModelCartPole, Physics
from rlref.conformance.subjects.corridor.model import Corridor
from rlref.conformance.subjects.reinforce import (
    cartpole_stages,
    corridor_stages,
    learner_stages,
    rule_stages,
    softmax_stages,
)
from rlref.conformance.subjects.reinforce.learner_stages import Theta
from rlref.conformance.subjects.shared.error_bounds import Endless
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.stages import Model
from rlref.core import reinforce_on_cartpole
from rlref.core.corridor import START
from rlref.core.episode import play_episode
from rlref.core.notation import LEFT, RIGHT, Action, Vector
from rlref.core.randomness import Draws
from rlref.core.softmax import Preferences

CONSTANT_FEATURE = (1.0,)


class Softmax:
    def __init__(self, model: Model) -> None:
        self.is_right_first = model[softmax_stages.is_right_first]()
        self.logits = model[softmax_stages.logits]
        self.probability = model[softmax_stages.probability]
        self.floor = model[softmax_stages.floor]
        self.left_and_right_score = model[softmax_stages.score]
        self.sample = model[softmax_stages.sampling]

    def as_stored(self, pair: Preferences) -> Preferences:
        return (pair[1], pair[0]) if self.is_right_first else pair

    def prob_right(self, preferences: Preferences) -> float:
        return self.floor(self.probability(self.logits(self.as_stored(preferences))))

    def score(self, p_right: float, action: Action) -> Preferences:
        return self.as_stored(self.left_and_right_score(p_right, action))


def plain_returns(model: Model, rewards: Vector, gamma: float) -> list[float]:
    return model[rule_stages.returns](rewards, model[rule_stages.discount](gamma))


def scaled(model: Model, returns: list[float]) -> list[float]:
    is_scaled = model[rule_stages.scales_one_step]() or len(returns) > 1
    return model[rule_stages.scaling](returns) if is_scaled and returns else returns


def scaled_returns(model: Model, rewards: Vector, gamma: float) -> list[float]:
    return scaled(model, plain_returns(model, rewards, gamma))


def batch_returns(model: Model, batch: Sequence[Vector], gamma: float) -> list[float]:
    """For the rewards of several episodes, one after another."""
    if model[learner_stages.scales_by_batch]():
        return scaled(model, [g for rewards in batch for g in plain_returns(model, rewards, gamma)])
    return [g for rewards in batch for g in scaled_returns(model, rewards, gamma)]


class Episode(NamedTuple):
    observations: Sequence[Vector]
    actions: Sequence[Action]
    rewards: Sequence[float]
    doubts: Sequence[float] = ()  # for error bounds: how far off each observation may be


def corridor_episode(actions: Sequence[Action], rewards: Sequence[float]) -> Episode:
    return Episode([CONSTANT_FEATURE] * len(actions), actions, rewards)


class Rates(NamedTuple):
    alpha_theta: float
    alpha_w: float
    gamma: float

    @staticmethod
    def of(given: Record) -> "Rates":
        return Rates(given.alpha_theta, given.alpha_w, getattr(given, "gamma", 1.0))


class PolicyForm(NamedTuple):
    """What differs between the environments."""

    preferences: Callable[[Theta, Vector], Preferences]
    moved: Callable[[Theta, Preferences, Vector], Theta]
    weights: Callable[[Theta], Sequence[float]]  # all of θ's, in one list


def moved_preferences(theta: Theta, change: Preferences, observation: Vector) -> Theta:
    return theta[LEFT] + change[LEFT], theta[RIGHT] + change[RIGHT]


def moved_rows(theta: Theta, change: Preferences, observation: Vector) -> Theta:
    left = reinforce_on_cartpole.moved(theta[LEFT], change[LEFT], observation)
    return left, reinforce_on_cartpole.moved(theta[RIGHT], change[RIGHT], observation)


IN_THE_CORRIDOR = PolicyForm(lambda theta, _: theta, moved_preferences, tuple)
ON_CARTPOLE = PolicyForm(
    reinforce_on_cartpole.preferences, moved_rows, lambda theta: (*theta[LEFT], *theta[RIGHT])
)


class Learner:
    def __init__(self, model: Model, form: PolicyForm, theta: Theta, w: float = 0.0) -> None:
        self.model, self.form, self.softmax = model, form, model.part(Softmax)
        self.theta, self.w = theta, w

    def prob_right(self, observation: Vector) -> float:
        return self.softmax.prob_right(self.form.preferences(self.theta, observation))

    def learn(self, batch: Sequence[Episode], rates: Rates) -> None:
        """One update. The reference's batch is one episode."""
        model, form, softmax = self.model, self.form, self.softmax
        theta_for_pi, bonus = model[learner_stages.theta_for_pi], model[learner_stages.bonus]
        advantage, weight = model[rule_stages.advantage], model[rule_stages.weight]
        baseline, baseline_rate = model[rule_stages.baseline], model[learner_stages.baseline_rate]
        change, kept_weights = model[learner_stages.change], model[learner_stages.kept_weights]
        shrinkage = model[learner_stages.shrinkage]

        observations: list[Vector] = []
        actions: list[Action] = []
        discounts: list[float] = []
        for episode in batch:
            observations += model[learner_stages.observations](episode.observations)
            actions += episode.actions
            discounts += model[learner_stages.discounts](rates.gamma, len(episode.actions))
        if not actions:
            return
        returns = batch_returns(model, [episode.rewards for episode in batch], rates.gamma)
        alpha_theta = model[learner_stages.rate](rates.alpha_theta, len(actions), len(batch))

        first_theta = self.theta
        for t in model[learner_stages.order](len(actions)):
            observation, action, g = observations[t], actions[t], returns[t]
            p = softmax.prob_right(
                form.preferences(theta_for_pi(first_theta, self.theta), observation)
            )
            score_left, score_right = softmax.score(p, action)
            rate = alpha_theta * discounts[t]
            w = baseline(self.w, g, rate, baseline_rate(rates.alpha_w, discounts[t]))
            step, extra = rate * weight(advantage(g, self.w, w)), rate * bonus(p)
            added = change((step * score_left - extra, step * score_right + extra), action)
            theta = form.moved(self.theta, added, observation)
            if share := shrinkage(rate):
                theta = (theta - share * np.array(self.theta)).tolist()
            theta = kept_weights(theta)
            self.take_step(theta, w, t, observation, g, rate)
        self.theta = model[learner_stages.finished](first_theta, self.theta, rates.alpha_theta)
        self.w = model[rule_stages.episode_baseline](self.w, returns, rates.alpha_w)

    def take_step(
        self, theta: Theta, w: float, t: int, observation: Vector, g: float, rate: float
    ) -> None:
        """The error bounds watch here, and need to know what the step was made from."""
        self.theta, self.w = theta, w

    def train(
        self, play: Callable[[], Episode], n_episodes: int, rates: Rates, max_steps: float
    ) -> Iterator[float]:
        """Each episode's total, once the update that it completes has been made."""
        model, gamma = self.model, self.model[learner_stages.run_gamma](rates.gamma)
        batch: list[Episode] = []
        for k in range(n_episodes):
            episode = play()
            if model[learner_stages.learns_from](len(episode.actions), max_steps):
                batch.append(episode)
            if len(batch) == model[learner_stages.batch_size]():
                self.w = model[learner_stages.carried_w](self.w)
                alpha_theta = model[learner_stages.schedule](rates.alpha_theta, k, n_episodes)
                self.learn(batch, Rates(alpha_theta, rates.alpha_w, gamma))
                batch = []
            yield model[learner_stages.total](episode.rewards, gamma)


class CorridorPlayer:
    """Plays one episode after another."""

    def __init__(self, model: Model, max_steps: int, draws: Draws) -> None:
        self.model, self.draws = model, draws
        self.cap = int(model[corridor_stages.cap](max_steps))
        self.longest = max(max_steps + 1, LONGEST_EPISODE)
        self.cell = START

    def play(self, p_right: float) -> Episode:
        step, sample = self.model.part(Corridor).step, self.model.part(Softmax).sample
        s, actions, rewards = self.model[corridor_stages.first_cell](self.cell), [], []
        for _ in range(self.cap):
            a = sample(p_right, self.draws)
            s, reward, done = step(s, a)
            actions.append(a)
            rewards.append(reward)
            if done:
                self.model[corridor_stages.at_the_goal](self.draws)
                break
        self.model.play(len(actions))
        if len(actions) > self.longest:
            raise Endless("the episode does not end")
        self.cell = s
        return corridor_episode(actions, rewards)


def learners_cartpole(model: Model) -> ModelCartPole:
    physics = model.part(Physics)
    observe = partial(model[cartpole_stages.seen], physics.observe)
    first_count, is_cut_off = model[cartpole_stages.first_count], model[cartpole_stages.is_cut_off]
    return ModelCartPole(physics, observe, first_count, is_cut_off)


def first_preferences(model: Model, init_p_right: float) -> Preferences:
    return model.part(Softmax).as_stored(model[corridor_stages.first_theta](init_p_right))


def corridor_run(
    model: Model, n_episodes: int, rates: Rates, init_p_right: float, max_steps: int, draws: Draws
) -> tuple[list[float], list[float]]:
    """Each episode's total reward, and its recorded π(right)."""
    learner = Learner(model, IN_THE_CORRIDOR, first_preferences(model, init_p_right))
    player = CorridorPlayer(model, max_steps, model[corridor_stages.run_draws](draws))

    def play() -> Episode:
        return player.play(learner.prob_right(CONSTANT_FEATURE))

    totals, p_right, before = [], [], learner.theta
    for total in learner.train(play, n_episodes, rates, max_steps):
        recorded = model[corridor_stages.recorded_theta](before, learner.theta)
        totals.append(total)
        p_right.append(learner.softmax.prob_right(recorded))
        before = learner.theta
    return totals, p_right


def cartpole_run(
    model: Model, n_episodes: int, rates: Rates, draws: Draws
) -> tuple[list[float], Theta]:
    """Each episode's total reward, and the final θ."""
    theta = model[cartpole_stages.first_rows](draws)
    learner, env = Learner(model, ON_CARTPOLE, theta), learners_cartpole(model)

    def act(observation: Vector) -> Action:
        return learner.softmax.sample(learner.prob_right(observation), draws)

    def play() -> Episode:
        observations, actions, rewards = zip(*play_episode(env, act, draws), strict=True)
        learned_from = model[cartpole_stages.stored](observations, env.observe(env.state))
        return Episode(learned_from, actions, rewards)

    totals = list(learner.train(play, n_episodes, rates, env.physics.time_limit))
    return totals, learner.theta
