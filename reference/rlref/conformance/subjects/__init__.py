"""The operation table. The protocol, the vectors, the schemas and the cases all come from it."""

from rlref.conformance.subjects.cartpole.operations import (
    CartpoleObserve,
    CartpoleReset,
    CartpoleStep,
    CartpoleTimedStep,
    EvaluatePolicy,
    LinearPolicy,
)
from rlref.conformance.subjects.corridor.operations import (
    CorridorStep,
    EpsilonGreedyValues,
    ExactValue,
    OptimalPolicy,
    ScoreFunction,
    SoftmaxProbRight,
)
from rlref.conformance.subjects.reinforce.cartpole_operations import (
    ReinforceCartpole,
    ReinforceCartpoleUpdate,
)
from rlref.conformance.subjects.reinforce.corridor_operations import (
    CorridorRollout,
    DiscountedReturns,
    ReinforceCorridor,
    ReinforceUpdate,
)
from rlref.conformance.subjects.searches.annealing.operations import (
    AnnealedSearch,
    MetropolisAnnealing,
    MetropolisSearch,
    SimulatedAnnealing,
)
from rlref.conformance.subjects.searches.cross_entropy.operations import (
    CrossEntropyMethod,
    CrossEntropySearch,
    StandardNormal,
)
from rlref.conformance.subjects.shared.operation import Operation

OPERATIONS: dict[str, Operation] = {
    operation.name: operation
    for operation in (
        CorridorStep(),
        ExactValue(),
        OptimalPolicy(),
        EpsilonGreedyValues(),
        SoftmaxProbRight(),
        ScoreFunction(),
        DiscountedReturns(),
        CorridorRollout(),
        ReinforceUpdate(),
        ReinforceCorridor(),
        CartpoleStep(),
        CartpoleTimedStep(),
        CartpoleReset(),
        CartpoleObserve(),
        LinearPolicy(),
        EvaluatePolicy(),
        AnnealedSearch(),
        SimulatedAnnealing(),
        MetropolisSearch(),
        MetropolisAnnealing(),
        StandardNormal(),
        CrossEntropySearch(),
        CrossEntropyMethod(),
        ReinforceCartpoleUpdate(),
        ReinforceCartpole(),
    )
}
