"""CartPole and the linear policy, as a model's stages make them."""

import math
from collections.abc import Callable
from functools import partial

from rlref.conformance.subjects.cartpole import episode_stages, motion_stages, policy_stages
from rlref.conformance.subjects.cartpole.episode_stages import Flag
from rlref.conformance.subjects.cartpole.motion_stages import Components, Constants, Number
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.cartpole import State
from rlref.core.episode import Env, play_episode
from rlref.core.notation import LEFT, RIGHT, Action, Vector
from rlref.core.randomness import Draws

X, THETA = 0, 2  # where the positions are in a state; each one's velocity comes next
Outcome = tuple[State, float, bool, bool]  # the state, the reward, terminated and truncated


def constants(model: Model) -> Constants:
    pole_mass, cart_mass = model[motion_stages.pole_mass](), model[motion_stages.cart_mass]()
    half_length = model[motion_stages.half_length]()
    return Constants(
        gravity=model[motion_stages.gravity](),
        force=model[motion_stages.force](),
        tau=model[motion_stages.tau](),
        pole_mass=pole_mass,
        total_mass=model[motion_stages.total_mass](pole_mass, cart_mass),
        half_length=half_length,
        pole_mass_length=model[motion_stages.pole_mass_length](pole_mass, half_length),
        rod_inertia=model[motion_stages.rod_inertia](),
    )


class Physics:
    """The rules of a step and of a start."""

    def __init__(self, model: Model) -> None:
        self.constants = constants(model)
        self.direction = model[motion_stages.direction]
        self.trigonometry = model[motion_stages.trigonometry]
        self.centrifugal_term = model[motion_stages.centrifugal_term]
        self.denominator = model[motion_stages.denominator]
        self.integration = model[motion_stages.integration]
        self.bounds = model[motion_stages.bounds]
        self.kept_state = model[motion_stages.kept_state]

        self.x_limit = model[episode_stages.x_limit]()
        self.theta_limit = model[episode_stages.theta_limit]()
        self.limits = {X: self.x_limit, THETA: self.theta_limit}
        self.time_limit = model[episode_stages.time_limit]()
        self.start_range = model[episode_stages.start_range]()
        self.failure = model[episode_stages.failure]
        self.judged_state = model[episode_stages.judged_state]
        self.reward = model[episode_stages.reward]
        self.flags = model[episode_stages.flags]
        self.start = model[episode_stages.start]
        self.observe = model[episode_stages.observation]

    def advance(self, state: Components, action: Number, sin: Number, cos: Number) -> Components:
        """One step on, from one state or from arrays of them, given their sines and cosines."""
        c = self.constants
        sin, cos = self.trigonometry(state[2], sin, cos)
        force = c.force * self.direction(action)
        temp = (force + self.centrifugal_term(c.pole_mass_length, state[3], sin)) / c.total_mass
        theta_acc = (c.gravity * sin - cos * temp) / self.denominator(c, cos)
        x_acc = temp - c.pole_mass_length * theta_acc * cos / c.total_mass
        return self.bounds(self.integration(state, x_acc, theta_acc, c.tau))

    def has_failed(self, state: Components) -> Flag:
        return self.failure(state[0], state[2], self.x_limit, self.theta_limit)

    def step(self, state: State, action: Action, elapsed: int = 0) -> Outcome:
        after = self.advance(state, action, math.sin(state[2]), math.cos(state[2]))
        has_failed = self.has_failed(self.judged_state(state, after))
        is_out_of_time = elapsed + 1 >= self.time_limit
        terminated, truncated = self.flags(has_failed, is_out_of_time)
        reward = self.reward(has_failed, is_out_of_time)
        return self.kept_state(after, self.x_limit), reward, terminated, truncated

    def reset(self, draws: Draws) -> State:
        low, high = self.start_range
        return self.start(lambda: low + (high - low) * draws.random())


class ModelCartPole:
    """An environment for `play_episode`. Each algorithm has its own stages for how it plays."""

    def __init__(
        self,
        physics: Physics,
        observe: Callable[[State], State],
        first_count: Callable[[int], int],
        is_cut_off: Callable[[bool, int], bool],
    ) -> None:
        self.physics, self.observe = physics, observe
        self.first_count, self.is_cut_off = first_count, is_cut_off
        self.elapsed = 0

    def reset(self, rng: Draws) -> State:
        self.state = self.physics.reset(rng)
        self.elapsed = self.first_count(self.elapsed)
        return self.observe(self.state)

    def step(self, action: Action) -> Outcome:
        self.state, reward, terminated, truncated = self.physics.step(
            self.state, action, self.elapsed
        )
        self.elapsed += 1
        return (
            self.observe(self.state),
            reward,
            terminated,
            self.is_cut_off(truncated, self.elapsed),
        )


class Evaluation:
    """The linear policy and its score."""

    def __init__(self, model: Model) -> None:
        self.model, self.physics = model, model.part(Physics)
        self.weighted_sum = model[policy_stages.weighted_sum]
        self.pushes_right = model[policy_stages.pushes_right]
        self.episode_score = model[policy_stages.episode_score]
        self.mean = model[policy_stages.mean]

    def action(self, theta: Vector, observation: Vector) -> Action:
        return RIGHT if self.pushes_right(self.weighted_sum(theta, observation)) else LEFT

    def environment(self) -> ModelCartPole:
        first_count = self.model[policy_stages.first_count]
        is_cut_off = self.model[policy_stages.is_cut_off]
        return ModelCartPole(self.physics, self.physics.observe, first_count, is_cut_off)

    def score(self, env: Env, theta: Vector, n_episodes: int, draws: Draws) -> float:
        policy = partial(self.action, theta)
        total = episode_score = 0.0
        for _ in range(n_episodes):
            rewards = [reward for _, _, reward in play_episode(env, policy, draws)]
            episode_score = self.episode_score(rewards, episode_score)
            total += episode_score
        return self.mean(total, n_episodes)
