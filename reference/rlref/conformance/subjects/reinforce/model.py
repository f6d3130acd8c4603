"""The softmax policy and REINFORCE, as a model's stages make them.

One learner serves both environments: the corridor is the case of one feature, which is always 1.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rlref.conformance.subjects.cartpole.model import ModelCartPole, Physics
from rlref.conformance.subjects.corridor.model import Corridor
from rlref.conformance.subjects.reinforce import (
    cartpole_stages,
    corridor_stages,
    rule_stages,
    softmax_stages,
)
from rlref.conformance.subjects.reinforce.learner_stages import LearnerStages, Theta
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
        self.probability = model[softmax_stages.probability]
        self.floor = model[softmax_stages.floor]
        self.score = model[softmax_stages.score]
        self.sample = model[softmax_stages.sampling]

    def prob_right(self, preferences: Preferences) -> float:
        return self.floor(self.probability(preferences))


def scaled_returns(model: Model, rewards: Vector, gamma: float) -> list[float]:
    return model[rule_stages.scaling](model[rule_stages.returns](rewards, gamma))


class Episode(NamedTuple):
    observations: Sequence[Vector]
    actions: Sequence[Action]
    rewards: Sequence[float]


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

    stages: LearnerStages
    preferences: Callable[[Theta, Vector], Preferences]
    weights: Callable[[Theta], Sequence[float]]  # all of θ's, in one list


IN_THE_CORRIDOR = PolicyForm(corridor_stages.learner, lambda theta, _: theta, tuple)
ON_CARTPOLE = PolicyForm(
    cartpole_stages.learner,
    reinforce_on_cartpole.preferences,
    lambda theta: (*theta[LEFT], *theta[RIGHT]),
)
ZERO_ROWS = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0)


class Learner:
    def __init__(self, model: Model, form: PolicyForm, theta: Theta, w: float = 0.0) -> None:
        self.model, self.form, self.softmax = model, form, model.part(Softmax)
        self.theta, self.w = theta, w

    def prob_right(self, observation: Vector) -> float:
        return self.softmax.prob_right(self.form.preferences(self.theta, observation))

    def learn(self, episode: Episode, rates: Rates) -> None:
        model, stages, n_steps = self.model, self.form.stages, len(episode.actions)
        theta_for_pi, move = model[stages.theta_for_pi], model[stages.move]
        advantage, baseline = model[rule_stages.advantage], model[rule_stages.baseline]
        baseline_rate = model[stages.baseline_rate]

        observations = model[stages.observations](episode.observations)
        returns = scaled_returns(model, episode.rewards, model[stages.gamma](rates.gamma))
        discounts = model[stages.discounts](rates.gamma, n_steps)
        alpha_theta = model[stages.rate](rates.alpha_theta, n_steps)
        first_theta = self.theta
        for t in model[stages.order](n_steps):
            observation, action, g = observations[t], episode.actions[t], returns[t]
            preferences = self.form.preferences(theta_for_pi(first_theta, self.theta), observation)
            score_left, score_right = self.softmax.score(
                self.softmax.prob_right(preferences), action
            )
            rate = alpha_theta * discounts[t]
            w = baseline(self.w, g, rate, baseline_rate(rates.alpha_w, discounts[t]))
            step = rate * advantage(g, self.w, w)
            theta = move(self.theta, (step * score_left, step * score_right), observation, action)
            self.take_step(theta, w, t, observation, g, rate)

    def take_step(
        self, theta: Theta, w: float, t: int, observation: Vector, g: float, rate: float
    ) -> None:
        """The error bounds watch here, and need to know what the step was made from."""
        self.theta, self.w = theta, w

    def train(
        self, play: Callable[[], Episode], n_episodes: int, rates: Rates, max_steps: int
    ) -> Iterator[Episode]:
        """Each episode of a run, once it has been learned from."""
        model, stages = self.model, self.form.stages
        gamma = model[stages.run_gamma](rates.gamma)
        for k in range(n_episodes):
            episode = play()
            if model[stages.learns_from](len(episode.actions), max_steps):
                self.w = model[stages.carried_w](self.w)
                alpha_theta = model[stages.schedule](rates.alpha_theta, k)
                self.learn(episode, Rates(alpha_theta, rates.alpha_w, gamma))
            yield episode


class CorridorPlayer:
    """Plays one episode after another."""

    def __init__(self, model: Model, max_steps: int, draws: Draws) -> None:
        self.model, self.draws = model, draws
        self.cap = model[corridor_stages.cap](max_steps)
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
        self.cell = s
        return corridor_episode(actions, rewards)


def learners_cartpole(model: Model) -> ModelCartPole:
    physics = model.part(Physics)
    observe = partial(model[cartpole_stages.seen], physics.observe)
    first_count, is_cut_off = model[cartpole_stages.first_count], model[cartpole_stages.is_cut_off]
    return ModelCartPole(physics, observe, first_count, is_cut_off)


def corridor_run(
    model: Model, n_episodes: int, rates: Rates, init_p_right: float, max_steps: int, draws: Draws
) -> tuple[list[float], list[float]]:
    """Each episode's total reward, and its recorded π(right)."""
    learner = Learner(model, IN_THE_CORRIDOR, model[corridor_stages.first_theta](init_p_right))
    player = CorridorPlayer(model, max_steps, model[corridor_stages.run_draws](draws))

    def play() -> Episode:
        return player.play(learner.prob_right(CONSTANT_FEATURE))

    totals, p_right, before = [], [], learner.theta
    for episode in learner.train(play, n_episodes, rates, max_steps):
        recorded = model[corridor_stages.recorded_theta](before, learner.theta)
        totals.append(sum(episode.rewards))
        p_right.append(learner.softmax.prob_right(recorded))
        before = learner.theta
    return totals, p_right


def cartpole_run(
    model: Model, n_episodes: int, rates: Rates, draws: Draws
) -> tuple[list[float], Theta]:
    """Each episode's total reward, and the final θ."""
    learner, env = Learner(model, ON_CARTPOLE, ZERO_ROWS), learners_cartpole(model)

    def act(observation: Vector) -> Action:
        return learner.softmax.sample(learner.prob_right(observation), draws)

    def play() -> Episode:
        return Episode._make(zip(*play_episode(env, act, draws), strict=True))

    episodes = learner.train(play, n_episodes, rates, env.physics.time_limit)
    totals = [sum(episode.rewards) for episode in episodes]
    return totals, learner.theta
