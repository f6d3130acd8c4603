"""Every subject's operations and alternatives. The protocol, vectors and cases come from these."""

from rlref.conformance.subjects.cartpole import (
    episode_stages,
    interface_stages,
    lane_stages,
    motion_stages,
    policy_stages,
    start_stages,
)
from rlref.conformance.subjects.cartpole import operations as cartpole
from rlref.conformance.subjects.corridor import operations as corridor
from rlref.conformance.subjects.corridor import stages as corridor_stages
from rlref.conformance.subjects.generator import stages as generator_stages
from rlref.conformance.subjects.reinforce import cartpole_operations as policy_gradient
from rlref.conformance.subjects.reinforce import cartpole_stages as policy_gradient_stages
from rlref.conformance.subjects.reinforce import corridor_operations as reinforce
from rlref.conformance.subjects.reinforce import corridor_stages as reinforce_stages
from rlref.conformance.subjects.reinforce import learner_stages, rule_stages, softmax_stages
from rlref.conformance.subjects.reinforce import softmax_operations as softmax
from rlref.conformance.subjects.searches.annealing import metropolis_stages, step_stages
from rlref.conformance.subjects.searches.annealing import operations as annealing
from rlref.conformance.subjects.searches.annealing import stages as annealing_stages
from rlref.conformance.subjects.searches.cross_entropy import noise_stages, sampling_stages
from rlref.conformance.subjects.searches.cross_entropy import operations as cross_entropy
from rlref.conformance.subjects.searches.cross_entropy import stages as cross_entropy_stages
from rlref.conformance.subjects.shared import draw_stages
from rlref.conformance.subjects.shared.operation import Operation, operations_in
from rlref.conformance.subjects.shared.stages import Alternative, alternatives_in

OPERATIONS: dict[str, Operation] = {
    operation.name: operation
    for module in (
        corridor,
        softmax,
        reinforce,
        cartpole,
        annealing,
        cross_entropy,
        policy_gradient,
    )
    for operation in operations_in(module)
}

ALTERNATIVES: dict[str, Alternative] = {
    alternative.name: alternative
    for alternative in alternatives_in(
        motion_stages,
        episode_stages,
        start_stages,
        policy_stages,
        lane_stages,
        interface_stages,
        generator_stages,
        corridor_stages,
        softmax_stages,
        rule_stages,
        learner_stages,
        reinforce_stages,
        policy_gradient_stages,
        annealing_stages,
        step_stages,
        metropolis_stages,
        cross_entropy_stages,
        sampling_stages,
        noise_stages,
        draw_stages,
    )
}
