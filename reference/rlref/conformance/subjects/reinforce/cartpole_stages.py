"""The stages of REINFORCE on CartPole: the episode, the update and the run."""

from collections.abc import Callable, Sequence

from rlref.conformance.subjects.reinforce.learner_stages import (
    LearnerStages,
    Theta,
    powers_of_gamma,
)
from rlref.conformance.subjects.shared.stages import Stage
from rlref.core.cartpole import State
from rlref.core.notation import LEFT, RIGHT, Action, Vector
from rlref.core.reinforce_on_cartpole import moved
from rlref.core.softmax import Preferences


def along_the_observation(
    theta: Theta, change: Preferences, observation: Vector, action: Action
) -> Theta:
    left = moved(theta[LEFT], change[LEFT], observation)
    return left, moved(theta[RIGHT], change[RIGHT], observation)


learner = LearnerStages(move=along_the_observation)


@learner.theta_for_pi.choice(
    "PG-1", "pi comes from the theta that the episode began with; take it afresh at each step"
)
def cartpole_theta_frozen(first: Theta, latest: Theta) -> Theta:
    return first


@learner.move.bug("PG-1", "only the row of the action taken moves; both rows do")
def cartpole_one_row_moves(
    theta: Theta, change: Preferences, observation: Vector, action: Action
) -> Theta:
    own_change = (change[LEFT], 0.0) if action == LEFT else (0.0, change[RIGHT])
    return along_the_observation(theta, own_change, observation, action)


@learner.observations.bug(
    "PG-1", "each step learns from the observation after its action; use the one before"
)
def cartpole_next_observation(observations: Sequence[Vector]) -> Sequence[Vector]:
    return [*observations[1:], *observations[-1:]]


@learner.discounts.choice("PG-2", "the step of theta lacks the factor gamma^t")
def gamma_power_left_out(gamma: float, n_steps: int) -> list[float]:
    return [1.0] * n_steps


@learner.baseline_rate.choice(
    "PG-2", "gamma^t scales the step of w too; it scales only that of theta"
)
def gamma_power_on_the_baseline(alpha_w: float, discount: float) -> float:
    return alpha_w * discount


@learner.discounts.bug("PG-2", "step t is scaled by gamma^(t+1); the first step's factor is 1")
def gamma_power_starts_late(gamma: float, n_steps: int) -> list[float]:
    return powers_of_gamma(gamma, n_steps + 1)[1:]


@learner.carried_w.bug("PG-3", "w goes back to 0 in each episode; it carries over")
def cartpole_baseline_forgotten(w: float) -> float:
    return 0.0


@learner.run_gamma.bug("PG-3", "gamma is ignored, and 0.99 is always used")
def cartpole_gamma_ignored(gamma: float) -> float:
    return 0.99


@Stage
def seen(observe: Callable[[State], State], state: State) -> State:
    return observe(state)


@seen.bug("PG-3", "the policy sees the float64 state; it must see the float32 observation")
def cartpole_learns_from_the_state(observe: Callable[[State], State], state: State) -> State:
    return state


@Stage
def first_count(last_count: int) -> int:
    """The count of steps with which an episode begins."""
    return 0


@Stage
def is_cut_off(truncated: bool, steps: int) -> bool:
    return truncated


@is_cut_off.choice("PG-3", "episodes stop at 200 steps, as in CartPole-v0; the limit is 500")
def cartpole_episodes_cut_at_200(truncated: bool, steps: int) -> bool:
    return steps == 200
