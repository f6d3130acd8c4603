"""CartPole and the linear policy, as a model's stages make them."""

import math
from collections.abc import Callable
from functools import cached_property, partial

from rlref.conformance.subjects.cartpole import (
    episode_stages,
    motion_stages,
    policy_stages,
    start_stages,
)
from rlref.conformance.subjects.cartpole.episode_stages import LONGEST_EPISODE, Flag
from rlref.conformance.subjects.cartpole.motion_stages import Components, Constants, Number
from rlref.conformance.subjects.cartpole.start_stages import Ranges
from rlref.conformance.subjects.shared.draws import Role, drawn_for
from rlref.conformance.subjects.shared.error_bounds import Endless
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
        self.model = model
        self.direction = model[motion_stages.direction]
        self.trigonometry = model[motion_stages.trigonometry]
        self.centrifugal_term = model[motion_stages.centrifugal_term]
        self.denominator = model[motion_stages.denominator]
        self.integration = model[motion_stages.integration]
        self.numerator = model[motion_stages.numerator]
        self.reaction = model[motion_stages.reaction]
        self.cart_speed = model[motion_stages.cart_speed]
        self.pole_speed = model[motion_stages.pole_speed]
        self.angle = model[motion_stages.angle]
        self.rounding = model[motion_stages.rounding]
        self.kept_state = model[motion_stages.kept_state]
        self.alters_the_state = motion_stages.kept_state in model.picks

        self.failure = model[episode_stages.failure]
        self.judged_state = model[episode_stages.judged_state]
        self.reward = model[episode_stages.reward]
        self.flags = model[episode_stages.flags]

        self.places = model[start_stages.places]
        self.observe = model[start_stages.observation]

    # A number is read when it is first needed, so that an operation uses only its own stages.

    @cached_property
    def constants(self) -> Constants:
        return constants(self.model)

    @cached_property
    def x_limit(self) -> float:
        return self.model[episode_stages.x_limit]()

    @cached_property
    def theta_limit(self) -> float:
        return self.model[episode_stages.theta_limit]()

    @cached_property
    def limits(self) -> dict[int, float]:
        return {X: self.x_limit, THETA: self.theta_limit}

    @cached_property
    def time_limit(self) -> float:
        return self.model[episode_stages.time_limit]()

    @cached_property
    def hides_the_end(self) -> bool:
        return self.model[episode_stages.hides_the_end]()

    @cached_property
    def start_ranges(self) -> Ranges:
        return self.model[start_stages.start_ranges]()

    def advance(self, state: Components, action: Number, sin: Number, cos: Number) -> Components:
        """One step on, from one state or from arrays of them, given their sines and cosines."""
        c = self.constants
        sin, cos = self.trigonometry(state[2], sin, cos)
        force = c.force * self.direction(action)
        temp = (force + self.centrifugal_term(c.pole_mass_length, state[3], sin)) / c.total_mass
        theta_acc = self.numerator(c.gravity * sin, cos, temp) / self.denominator(c, cos)
        x_acc = temp - self.reaction(c, theta_acc, cos)
        x, x_dot, theta, theta_dot = self.integration(state, x_acc, theta_acc, c.tau)
        return self.rounding(
            (x, self.cart_speed(x_dot), self.angle(theta), self.pole_speed(theta_dot))
        )

    def has_failed(self, state: Components) -> Flag:
        return self.failure(state[0], state[2], self.x_limit, self.theta_limit)

    def step(self, state: State, action: Action, elapsed: int = 0) -> Outcome:
        after = self.advance(state, action, math.sin(state[2]), math.cos(state[2]))
        has_failed = self.has_failed(self.judged_state(state, after))
        is_out_of_time = elapsed + 1 >= self.time_limit
        terminated, truncated = self.flags(has_failed, is_out_of_time)
        reward = self.reward(has_failed, is_out_of_time)
        return self.kept_state(after, self.x_limit), reward, terminated, truncated

    def shows_a_start(self, terminated: Flag, truncated: Flag, elapsed: Number) -> Flag:
        """Whether a step that sets these flags returns the next start in place of its own state."""
        is_flagged = terminated | truncated
        return (is_flagged & self.hides_the_end) | ((elapsed + 1 >= self.time_limit) > is_flagged)

    def reset(self, draws: Draws) -> State:
        places = self.places(drawn_for(Role.START, draws))
        x, x_dot, theta, theta_dot = (
            low + (high - low) * u for (low, high), u in zip(self.start_ranges, places, strict=True)
        )
        return x, x_dot, theta, theta_dot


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
        self.state, reward, terminated, _ = self.physics.step(self.state, action, self.elapsed)
        self.elapsed += 1
        self.physics.model.play(1)
        if self.elapsed > LONGEST_EPISODE:
            raise Endless("the episode does not end")
        is_cut_off = self.is_cut_off(self.elapsed >= self.physics.time_limit, self.elapsed)
        return self.observe(self.state), reward, terminated, is_cut_off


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
        scores = [0.0]
        for _ in range(n_episodes):
            rewards = [reward for _, _, reward in play_episode(env, policy, draws)]
            scores.append(self.episode_score(rewards, scores[-1]))
        return self.mean(scores[1:])
