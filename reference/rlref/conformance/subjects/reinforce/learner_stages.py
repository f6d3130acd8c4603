"""The stages of a learner's loops.

A port writes these loops once for the corridor and once for CartPole, and may get either wrong, so
each environment has its own set.
"""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.notation import Action, Vector
from rlref.core.softmax import Preferences

Theta = Any  # two preferences in the corridor, and two rows on CartPole
Move = Callable[[Theta, Preferences, Vector, Action], Theta]


def given_gamma(gamma: float) -> float:
    return gamma


def as_seen(observations: Sequence[Vector]) -> Sequence[Vector]:
    return observations


def first_to_last(n_steps: int) -> Sequence[int]:
    return range(n_steps)


def latest_theta(first: Theta, latest: Theta) -> Theta:
    return latest


def powers_of_gamma(gamma: float, n_steps: int) -> list[float]:
    return list(itertools.accumulate([gamma] * (n_steps - 1), operator.mul, initial=1.0))


def summed(alpha_theta: float, n_steps: int) -> float:
    return alpha_theta


def undiscounted(alpha_w: float, discount: float) -> float:
    return alpha_w


def every_episode(n_steps: int, max_steps: int) -> bool:
    return True


def kept(w: float) -> float:
    return w


def steady(alpha_theta: float, episode: int) -> float:
    return alpha_theta


class LearnerStages:
    def __init__(self, move: Move) -> None:
        # Within an episode.
        self.gamma = Stage(given_gamma)
        self.observations = Stage(as_seen)
        self.order = Stage(first_to_last)
        self.theta_for_pi = Stage(latest_theta)
        self.discounts = Stage(powers_of_gamma)
        self.rate = Stage(summed)
        self.baseline_rate = Stage(undiscounted)
        self.move = Stage(move)
        # From one episode to the next.
        self.run_gamma = Stage(given_gamma)
        self.learns_from = Stage(every_episode)
        self.carried_w = Stage(kept)
        self.schedule = Stage(steady)
