"""The operation table. The protocol, the vectors, the schemas and the cases all come from it."""

from rlref.conformance.operations import (
    annealing,
    cartpole,
    corridor,
    cross_entropy,
    policy_gradient,
    reinforce,
)
from rlref.conformance.operations.operation import Operation

OPERATIONS: dict[str, Operation] = {
    operation.name: operation
    for operation in (
        corridor.CorridorStep(),
        corridor.ExactValue(),
        corridor.OptimalPolicy(),
        corridor.EpsilonGreedyValues(),
        corridor.SoftmaxProbRight(),
        corridor.ScoreFunction(),
        reinforce.DiscountedReturns(),
        reinforce.CorridorRollout(),
        reinforce.ReinforceUpdate(),
        reinforce.ReinforceCorridor(),
        cartpole.CartpoleStep(),
        cartpole.CartpoleTimedStep(),
        cartpole.CartpoleReset(),
        cartpole.CartpoleObserve(),
        cartpole.LinearPolicy(),
        cartpole.EvaluatePolicy(),
        annealing.AnnealedSearch(),
        annealing.SimulatedAnnealing(),
        annealing.MetropolisSearch(),
        annealing.MetropolisAnnealing(),
        cross_entropy.StandardNormal(),
        cross_entropy.CrossEntropySearch(),
        cross_entropy.CrossEntropyMethod(),
        policy_gradient.ReinforceCartpoleUpdate(),
        policy_gradient.ReinforceCartpole(),
    )
}
