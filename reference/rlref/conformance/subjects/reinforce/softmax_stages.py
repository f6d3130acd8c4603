"""The stages of the softmax policy: probability → floor → score, and the sampling of an action."""

import math

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.notation import LEFT, RIGHT, Action
from rlref.core.randomness import Draws
from rlref.core.softmax import Preferences, sample_action, softmax_prob_right

probability = Stage(softmax_prob_right)


def share_of_right(left: float, right: float, padding: float = 0.0) -> float:
    e_left, e_right = math.exp(left), math.exp(right)
    return e_right / (e_left + e_right + padding)


@probability.bug("SOFT-1", "this is the chance of going left; theta is (left, right)")
def probability_of_left(theta: Preferences) -> float:
    return softmax_prob_right((theta[RIGHT], theta[LEFT]))


@probability.bug("SOFT-3", "the exponentials overflow; subtract the larger preference first")
def softmax_unshifted(theta: Preferences) -> float:
    return share_of_right(theta[LEFT], theta[RIGHT])


@probability.bug(
    "SOFT-3",
    "the exponentials overflow when the preferences are far apart; subtract the larger one",
)
def softmax_shifted_by_the_smaller(theta: Preferences) -> float:
    return share_of_right(theta[LEFT] - min(theta), theta[RIGHT] - min(theta))


@probability.bug("SOFT-3", "the larger preference is added; it must be subtracted")
def softmax_shift_added(theta: Preferences) -> float:
    return share_of_right(theta[LEFT] + max(theta), theta[RIGHT] + max(theta))


@probability.bug_of(
    Parameter(1e-14, 0.01, (1e-8,)),
    "SOFT-1",
    "{} is added to the denominator, which is at least 1 and needs no padding",
)
def softmax_padding(padding: float, theta: Preferences) -> float:
    return share_of_right(theta[LEFT] - max(theta), theta[RIGHT] - max(theta), padding)


@probability.bug(
    "SOFT-1", "this is the sigmoid of the right preference alone; subtract the left one"
)
def sigmoid_of_the_right_preference(theta: Preferences) -> float:
    return softmax_prob_right((0.0, theta[RIGHT]))


@Stage
def logits(theta: Preferences) -> Preferences:
    return theta


@logits.choice_of(
    Parameter(0.02, 50, (2, 0.5)), "SOFT-1", "the preferences are divided by a temperature of {}"
)
def softmax_temperature(temperature: float, theta: Preferences) -> Preferences:
    return theta[LEFT] / temperature, theta[RIGHT] / temperature


@logits.bug_of(
    Parameter(1, 800, (500, 20, 10)),
    "SOFT-3",
    "preferences are clipped to +-{}; subtract the larger one instead",
)
def preferences_clip(limit: float, theta: Preferences) -> Preferences:
    return min(max(theta[LEFT], -limit), limit), min(max(theta[RIGHT], -limit), limit)


@logits.bug_of(
    Parameter(1, 30, (20, 10)),
    "SOFT-3",
    "the gap between the preferences is clipped to +-{}; nothing is clipped",
)
def preference_gap_clip(limit: float, theta: Preferences) -> Preferences:
    return 0.0, min(max(theta[RIGHT] - theta[LEFT], -limit), limit)


is_right_first = constant(False)


@is_right_first.choice(
    "SOFT-1", "preferences and scores are stored as (right, left), not (left, right)"
)
def preferences_right_first() -> bool:
    return True


@Stage
def floor(p: float) -> float:
    return p


@floor.choice_of(
    Parameter(1e-14, 0.4, (0.05, 0.01, 1e-8)),
    "SOFT-1",
    "each action's probability is kept at {} or more",
)
def probability_floor(least: float, p: float) -> float:
    return min(max(p, least), 1 - least)


@floor.choice_of(
    Parameter(1e-6, 0.8, (0.1, 0.05)),
    "SOFT-1",
    "the policy is mixed with a uniform one, which has a weight of {}",
)
def uniform_mixture(epsilon: float, p: float) -> float:
    return (1 - epsilon) * p + epsilon / 2


@Stage
def score(p: float, action: Action) -> Preferences:
    return (1 - (1 - p), 0 - p) if action == LEFT else (0 - (1 - p), 1 - p)


@score.bug("SOFT-2", "the score is e_a / pi(a); the gradient of log pi(a) is e_a - pi")
def score_feature_over_probability(p: float, action: Action) -> Preferences:
    return (1 / (1 - p), 0.0) if action == LEFT else (0.0, 1 / p)


@score.bug("SOFT-2", "this is the gradient of pi(a), not of log pi(a); divide it by pi(a)")
def score_is_gradient_of_probability(p: float, action: Action) -> Preferences:
    left, right = score.default(p, action)
    chance = p if action == RIGHT else 1 - p
    return chance * left, chance * right


@score.bug("SOFT-2", "only the action taken gets a score; the other one's is minus its probability")
def score_touches_one_action(p: float, action: Action) -> Preferences:
    return (p, 0.0) if action == LEFT else (0.0, 1 - p)


@score.bug("SOFT-2", "the score is pi - e_a, the gradient of a loss; it must be e_a - pi")
def score_negated(p: float, action: Action) -> Preferences:
    left, right = score.default(p, action)
    return -left, -right


@score.bug("SOFT-2", "the score is e_a alone; subtract pi from it")
def score_without_pi(p: float, action: Action) -> Preferences:
    return (1.0, 0.0) if action == LEFT else (0.0, 1.0)


@score.bug("SOFT-2", "this is the score of the other action")
def score_of_the_other_action(p: float, action: Action) -> Preferences:
    return score.default(p, 1 - action)


sampling = Stage(sample_action)


@sampling.bug(
    "SOFT-4", "the likelier action is always taken; go right when the draw is below pi(right)"
)
def argmax_for_sampling(p_right: float, rng: Draws) -> Action:
    rng.random()
    return RIGHT if p_right > 0.5 else LEFT


@sampling.bug(
    "SOFT-4",
    "a draw equal to pi(right) goes right; the comparison is strict",
    keeps_distributions=True,
    is_incidental=True,
)
def draw_equal_goes_right(p_right: float, rng: Draws) -> Action:
    return RIGHT if rng.random() <= p_right else LEFT


@sampling.choice(
    "SOFT-4",
    "low draws go left, as when sampling by cumulative sums; in the clauses they go right",
    keeps_distributions=True,
)
def low_draws_go_left(p_right: float, rng: Draws) -> Action:
    return LEFT if rng.random() < 1 - p_right else RIGHT


@sampling.bug(
    "RAND-2", "with its own generator the port draws again after a left, which favours right"
)
def own_actions_from_two_draws(p_right: float, rng: Draws) -> Action:
    return RIGHT if sample_action(p_right, rng) == RIGHT else sample_action(p_right / 4, rng)
