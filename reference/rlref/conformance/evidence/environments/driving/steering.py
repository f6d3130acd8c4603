"""The physics that plans are made with: the model's, corrected if the port's steps differ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.trace import Trace
from rlref.conformance.subjects.cartpole.model import Physics

# The typical error of one step, below which plans land where they should.
CLOSE_ENOUGH = 1e-6
FEWEST_STEPS, MOST_STEPS = 100, 4000


def terms(states: Any, action: Any, sin: Any) -> Any:
    """What other constants, friction or another integrator would add to a step, nearly."""
    push = np.broadcast_to(2.0 * action - 1, sin.shape)
    square, spin = sin * sin, states[3] * states[3] * sin
    forces = push, sin, spin, push * square, sin * square, spin * square, push * square * square
    return np.array([np.ones_like(sin), states[1], states[3], *forces])


@dataclass(frozen=True)
class Steering:
    physics: Physics
    correction: Any = None  # a row of weights on `terms` for each component
    predicts_well: bool = True

    def step(self, states: Any, action: Any, sin: Any, cos: Any) -> Any:
        moved = np.array(self.physics.advance(states, action, sin, cos))
        if self.correction is None:
            return moved
        return moved + np.tensordot(self.correction, terms(states, action, sin), 1)

    def successors(self, states: Any) -> Any:
        """The states after a push left, then those after a push right, along the last axis."""
        sin, cos = np.sin(states[2]), np.cos(states[2])
        return np.concatenate([self.step(states, action, sin, cos) for action in (0, 1)], axis=-1)


def learn_steering(trace: Trace, physics: Physics) -> Steering:
    """Only steering uses this. Steps are always judged by the model itself."""
    steps = trace[trace.is_step & ~trace.is_ending]
    steps = steps[:: len(steps) // MOST_STEPS + 1]
    steps = steps[np.abs(np.hstack([steps.before, steps.after])).max(axis=1) < 100]
    if len(steps) < FEWEST_STEPS:
        return Steering(physics, predicts_well=False)
    before, actions = steps.before.T, steps.action.astype(float)
    sin, cos = np.sin(before[2]), np.cos(before[2])
    errors = steps.after - Steering(physics).step(before, actions, sin, cos).T
    if np.quantile(np.abs(errors).max(axis=1), 0.9) < CLOSE_ENOUGH:
        return Steering(physics)

    # Steps that are wrong in some other way, as when a lane stands still, are fitted out in turn.
    table, trusted = terms(before, actions, sin).T, np.ones(len(steps), bool)
    for _ in range(4):
        weights = np.linalg.lstsq(table[trusted], errors[trusted], rcond=None)[0]
        misses = np.abs(table @ weights - errors).max(axis=1)
        trusted = misses <= max(5 * np.median(misses), CLOSE_ENOUGH)
    return Steering(physics, weights.T, bool(np.median(misses) < CLOSE_ENOUGH))
