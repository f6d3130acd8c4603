"""The lanes of an environment, as a model's stages make them."""

from rlref.conformance.subjects.cartpole import lane_stages
from rlref.conformance.subjects.cartpole.lane_stages import Lane
from rlref.conformance.subjects.cartpole.model import Outcome, Physics
from rlref.conformance.subjects.shared.stages import Model, alternatives_in
from rlref.core.cartpole import State
from rlref.core.notation import Action
from rlref.core.randomness import Draws

LANE_ALTERNATIVES = [
    each for each in alternatives_in(lane_stages) if each.stage is not lane_stages.lane_start
]


def has_lane_deviations(model: Model) -> bool:
    """Whether what one step shows may depend on the steps and resets before it."""
    return any(each.alternative in LANE_ALTERNATIVES for each in model.deviations)


def without_lane_deviations(model: Model) -> Model:
    if not has_lane_deviations(model):
        return model
    return Model(*(each for each in model.deviations if each.alternative not in LANE_ALTERNATIVES))


class Lanes:
    def __init__(self, model: Model, n_lanes: int, draws: Draws) -> None:
        self.model, self.physics, self.draws = model, model.part(Physics), draws
        starts = [self.physics.reset(draws) for _ in range(n_lanes)]
        self.lanes = [Lane(start, start) for start in starts]
        self.fresh: list[Lane] = []

    def reset(self, index: int, is_automatic: bool) -> Outcome:
        model, lane = self.model, self.lanes[index]
        lane.drawn = self.physics.reset(self.draws)
        lane.state = model[lane_stages.lane_start](self.lanes, index, is_automatic)
        lane.elapsed = model[lane_stages.count_after_reset](lane, is_automatic)
        lane.has_ended = model[lane_stages.stays_ended](lane, is_automatic)
        lane.is_fresh = True
        self.fresh.append(lane)
        model[lane_stages.side_effects](self.lanes, is_automatic)
        reward = model[lane_stages.reset_reward](is_automatic)
        return self.physics.observe(lane.state), reward, False, False

    def step(self, index: int, action: Action, next_start: State) -> Outcome:
        """`next_start` is what the step shows if it starts the lane again out of turn."""
        model, lane = self.model, self.lanes[index]
        while self.fresh:
            self.fresh.pop().is_fresh = False
        if lane.has_ended and lane.elapsed == 0:
            lane.state, lane.has_ended = next_start, False
            lane.elapsed = model[lane_stages.count_after_reset](lane, True)
            return next_start, 0.0, False, False

        before = lane.state
        lane.state, reward, terminated, truncated = self.physics.step(before, action, lane.elapsed)
        lane.elapsed += 1
        if lane.is_frozen:
            lane.state, lane.is_frozen = before, False
        terminated = terminated and model[lane_stages.can_fail](self.lanes, index)
        shown = self.physics.observe(lane.state)
        if terminated or truncated:
            lane.has_ended, lane.has_fallen = True, not truncated
            shown = model[lane_stages.last_observation](before, shown, terminated)
        return shown, reward, terminated, truncated
