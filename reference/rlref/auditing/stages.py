"""The stages that a training script has beside those of the REINFORCE subject.

A script's policy has any number of actions and its baseline may be a network, so these take arrays.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import scipy

from rlref.conformance.subjects.reinforce import learner_stages, rule_stages
from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.notation import Array, Vector

Returns = Callable[[Vector], list[float]]
BIASED = "It biases the gradient."


@Stage
def squashed(outputs: Array) -> Array:
    return outputs


BOUNDED = "The policy can then never become sure of an action."


@squashed.choice("SOFT-1", "the logits pass through a ReLU", cost="A negative one cannot learn.")
def logits_through_relu(outputs: Array) -> Array:
    return np.maximum(outputs, 0)


@squashed.choice("SOFT-1", "the logits pass through tanh", cost=BOUNDED)
def logits_through_tanh(outputs: Array) -> Array:
    return np.tanh(outputs)


@squashed.choice("SOFT-1", "the logits pass through a sigmoid", cost=BOUNDED)
def logits_through_sigmoid(outputs: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-outputs)))


@squashed.choice("SOFT-1", "each action has a sigmoid, and they are scaled to add up to 1")
def sigmoids_normalised(outputs: Array) -> Array:
    return np.asarray(-np.logaddexp(0, -outputs))


@squashed.bug(
    "SOFT-1", "the softmax is taken twice; pass logits as logits, and probabilities as probs"
)
def softmax_taken_twice(outputs: Array) -> Array:
    return softmax(outputs)


def softmax(logits: Array) -> Array:
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=-1, keepdims=True))


temperature = constant(1.0)
policy_temperature = temperature.set_to(
    "softmax-temperature", Parameter(0.05, 50, (0.5, 2)), "SOFT-1", "a temperature of {}"
)

is_reversed = constant(False)


@is_reversed.choice("SOFT-1", "the outputs are in the opposite order to the actions")
def outputs_reversed() -> bool:
    return True


@Stage
def floored(chances: Array) -> Array:
    return chances


@floored.choice_of(
    Parameter(1e-6, 0.4, (1e-3, 0.01, 0.05)), "SOFT-1", "each probability is clipped at {}"
)
def probability_floor(least: float, chances: Array) -> Array:
    return chances.clip(least, 1 - least)


@floored.choice_of(
    Parameter(1e-6, 0.9, (0.05, 0.1)), "SOFT-1", "the policy is mixed with {} of a uniform one"
)
def uniform_mixture(share: float, chances: Array) -> Array:
    return np.asarray((1 - share) * chances + share / chances.shape[-1])


@Stage
def objective(chosen: Array, logit: Array) -> Array:
    """What a step's weight multiplies, from its action's probability and its logit."""
    return np.log(chosen)


@objective.choice_of(Parameter(1e-7, 0.01, (1e-6, 1e-5)), "SOFT-2", "{} is added inside the log")
def log_padding(padding: float, chosen: Array, logit: Array) -> Array:
    return np.log(chosen + padding)


@objective.bug("SOFT-2", "the loss has the probability and not its logarithm; take the log")
def score_is_gradient_of_probability(chosen: Array, logit: Array) -> Array:
    return chosen


@objective.bug("SOFT-2", "the loss has the raw logit; take log_softmax first")
def score_without_pi(chosen: Array, logit: Array) -> Array:
    return logit


@Stage
def exploration(chances: Array, chosen: Array) -> Array | None:
    """A term that is added to the objective, with any weight."""
    return None


@exploration.choice("REIN-3", "an entropy term")
def entropy_term(chances: Array, chosen: Array) -> Array | None:
    return np.asarray(scipy.special.entr(chances).sum(axis=-1))


@exploration.choice("REIN-3", "an entropy term from the action taken alone", cost=BIASED)
def sampled_entropy_term(chances: Array, chosen: Array) -> Array | None:
    return np.asarray(scipy.special.entr(chosen))


@Stage
def shaped(rewards: list[float], has_fallen: bool) -> list[float]:
    return rewards


PAY = Parameter(-1000, 1000, (0, -1, -10, -100))


@shaped.choice_of(PAY, "CART-4", "a step that terminates pays {}")
def fall_pays(value: float, rewards: list[float], has_fallen: bool) -> list[float]:
    return [*rewards[:-1], value] if has_fallen else rewards


@shaped.choice_of(PAY, "CART-4", "{} is added to the reward of a step that terminates")
def fall_adds(value: float, rewards: list[float], has_fallen: bool) -> list[float]:
    return [*rewards[:-1], rewards[-1] + value * has_fallen]


@Stage
def spanned(returns: Returns, batch: Sequence[Vector], earlier: Vector) -> list[float]:
    """The returns of an update's episodes, one after another. `earlier` are all past rewards."""
    return [g for rewards in batch for g in returns(rewards)]


@spanned.bug("REIN-1", "returns run on from one episode into the next; start again at each end")
def returns_across_episodes(
    returns: Returns, batch: Sequence[Vector], earlier: Vector
) -> list[float]:
    return returns([reward for rewards in batch for reward in rewards])


@spanned.bug("REIN-1", "the list of rewards is never cleared, so steps get the first ones' returns")
def rewards_never_cleared(
    returns: Returns, batch: Sequence[Vector], earlier: Vector
) -> list[float]:
    latest = [reward for rewards in batch for reward in rewards]
    return returns([*earlier, *latest])[: len(latest)]


@rule_stages.returns.bug(
    "PG-2",
    "returns are discounted from step 0 and then multiplied by gamma^t again; do only one of those",
    along_with={learner_stages.discounts: learner_stages.discounts.default},
)
def gamma_power_twice(rewards: Vector, gamma: float) -> list[float]:
    return list(rule_stages.returns_discounted_from_the_start.function(rewards, gamma))


@learner_stages.discounts.choice_of(
    Parameter(0.05, 0.9999, (0.99,)), "PG-2", "times {}ᵗ", cost=BIASED
)
def other_gamma_power(base: float, gamma: float, n_steps: int) -> list[float]:
    """Only beside undiscounted returns. Beside others it could pass off γᵗ twice as a choice."""
    return learner_stages.discounts.default(base if gamma == 1 else gamma, n_steps)


@rule_stages.scaling.choice("REIN-1", "returns are divided by their deviation (n - 1), not centred")
def returns_divided_by_deviation_n_minus_1(returns: list[float]) -> list[float]:
    return list(np.divide(returns, np.std(returns, ddof=1)))


@rule_stages.scaling.choice("REIN-1", "returns are divided by the largest", cost=BIASED)
def returns_divided_by_the_largest(returns: list[float]) -> list[float]:
    return list(np.divide(returns, np.abs(returns).max()))


@rule_stages.scaling.choice("REIN-1", "returns are scaled to run from 0 to 1", cost=BIASED)
def returns_from_0_to_1(returns: list[float]) -> list[float]:
    return list(np.subtract(returns, min(returns)) / np.ptp(returns))


# Whether the scaling applies to the returns, and whether to what is left after the baseline.
scaled_when = constant((True, False))


@scaled_when.choice("REIN-5", "the scaling comes after the baseline")
def advantages_scaled() -> tuple[bool, bool]:
    return False, True


@scaled_when.choice("REIN-5", "the scaling comes both before and after the baseline")
def returns_and_advantages_scaled() -> tuple[bool, bool]:
    return True, True


@Stage
def critic(values: Mapping[str, Array]) -> Array | float:
    return 0.0


@critic.choice("REIN-5", "less a learned value")
def learned_baseline(values: Mapping[str, Array]) -> Array | float:
    return values["latest"]


@critic.choice("REIN-5", "less a learned value, from before the critic's own update")
def learned_baseline_before_its_update(values: Mapping[str, Array]) -> Array | float:
    return values["first"]


@critic.choice(
    "REIN-5",
    "less the episode's mean learned value",
    cost="That is what (T,) returns less (T, 1) values give, and it is seldom meant.",
)
def learned_baseline_averaged(values: Mapping[str, Array]) -> Array | float:
    return float(values["latest"].mean())


@critic.bug("REIN-5", "the learned value is added to the return; subtract it")
def learned_baseline_added(values: Mapping[str, Array]) -> Array | float:
    return -values["latest"]


@Stage
def statistic(returns: Array, rewards: Vector) -> float:
    """What a moving baseline follows, of each episode."""
    return float(returns[0])


@statistic.choice("REIN-5", "of total rewards")
def baseline_of_totals(returns: Array, rewards: Vector) -> float:
    return sum(rewards)


@statistic.choice("REIN-5", "of mean returns")
def baseline_of_mean_returns(returns: Array, rewards: Vector) -> float:
    return float(returns.mean())


@Stage
def moving(past: Sequence[float], batch: Sequence[float], own: float) -> float:
    """An episode's baseline, from the statistics of those before it, of its batch, and its own."""
    return 0.0


def averaged(rate: float, start: float, statistics: Sequence[float]) -> float:
    for each in statistics:
        start += rate * (each - start)
    return start


RATE = Parameter(1e-3, 0.999, (0.1, 0.05, 0.01))
OWN_PART = "The episode's own return is in its baseline, which biases the gradient a little."


@moving.choice_of(RATE, "REIN-5", "less a moving average (rate {})")
def moving_average(rate: float, past: Sequence[float], batch: Sequence[float], own: float) -> float:
    return averaged(rate, 0.0, past)


@moving.choice_of(RATE, "REIN-5", "less a moving average (rate {}, from the first)")
def moving_average_from_the_first(
    rate: float, past: Sequence[float], batch: Sequence[float], own: float
) -> float:
    return averaged(rate, [*past, own][0], past)


@moving.choice_of(RATE, "REIN-5", "less a moving average (rate {})", cost=OWN_PART)
def moving_average_with_its_own(
    rate: float, past: Sequence[float], batch: Sequence[float], own: float
) -> float:
    return averaged(rate, 0.0, [*past, own])


@moving.choice_of(RATE, "REIN-5", "less a moving average (rate {}, from the first)", cost=OWN_PART)
def moving_average_with_its_own_from_the_first(
    rate: float, past: Sequence[float], batch: Sequence[float], own: float
) -> float:
    return averaged(rate, [*past, own][0], [*past, own])


WINDOW = Parameter(2, 10_000, (10_000, 100, 50, 20, 10, 5), is_whole=True)


@moving.choice_of(WINDOW, "REIN-5", "less the mean over up to {} earlier episodes")
def running_mean(n: float, past: Sequence[float], batch: Sequence[float], own: float) -> float:
    return float(np.mean(past[-int(n) :])) if past else 0.0


@moving.choice_of(WINDOW, "REIN-5", "less the mean over up to {} episodes", cost=OWN_PART)
def running_mean_with_its_own(
    n: float, past: Sequence[float], batch: Sequence[float], own: float
) -> float:
    return float(np.mean([*past, own][-int(n) :]))


@moving.choice("REIN-5", "less the mean over the update's episodes", cost=OWN_PART)
def batch_mean(past: Sequence[float], batch: Sequence[float], own: float) -> float:
    return float(np.mean(batch)) if len(batch) > 1 else 0.0


@moving.choice_of(Parameter(-1000, 1000), "REIN-5", "less a constant {}")
def constant_baseline(b: float, past: Sequence[float], batch: Sequence[float], own: float) -> float:
    return b


@moving.bug(
    "REIN-5", "the baseline is the episode's own return, which its actions decide; use earlier ones"
)
def own_return_as_baseline(past: Sequence[float], batch: Sequence[float], own: float) -> float:
    return own


@Stage
def paired(weights: list[Array]) -> list[Array]:
    """Each episode's weights, as they meet the log-probabilities."""
    return weights


BROADCAST = (
    "every step gets the sum of all the weights, as from (T, 1) times (T,); match the shapes"
)


@paired.bug("REIN-1", BROADCAST)
def weights_broadcast(weights: list[Array]) -> list[Array]:
    total = sum(each.sum() for each in weights)
    return [np.full(len(each), total) for each in weights]


@paired.bug("REIN-1", BROADCAST)
def weights_broadcast_by_episode(weights: list[Array]) -> list[Array]:
    return [np.full(len(each), each.sum()) for each in weights]


averages_each_episode = constant(False)


@averages_each_episode.choice(
    "REIN-4",
    "averaged over each episode's steps",
    cost=learner_stages.update_divided_by_length.cost,
)
def update_divided_by_each_length() -> bool:
    return True


@learner_stages.rate.choice("REIN-4", "averaged over steps twice", cost=BIASED)
def update_divided_by_length_squared(alpha_theta: float, n_steps: int, n_episodes: int) -> float:
    return alpha_theta / n_steps**2
