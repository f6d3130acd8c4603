"""The stages of the corridor's step and of its exact value."""

import numpy as np

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant
from rlref.core.corridor import GOAL, START, corridor_step
from rlref.core.corridor_value import optimal_policy, state_values
from rlref.core.notation import LEFT, RIGHT, Action


@Stage
def move(s: int, a: Action) -> int:
    s_next, _, _ = corridor_step(s, a)
    return s_next


@move.bug(
    "COR-1", "the actions are not switched in cell 1, where right must lead to 0 and left to 2"
)
def no_switched_cell(s: int, a: Action) -> int:
    return s + 1 if a == RIGHT else max(s - 1, 0)


@move.bug("COR-1", "the actions are switched in cell 2; they must be switched in cell 1")
def switch_in_the_wrong_cell(s: int, a: Action) -> int:
    goes_right = a == (LEFT if s == 2 else RIGHT)
    return s + 1 if goes_right else max(s - 1, 0)


@move.bug("COR-1", "left from cell 0 leaves the corridor; it must stay in cell 0")
def no_left_wall(s: int, a: Action) -> int:
    return -1 if (s, a) == (0, LEFT) else move.default(s, a)


@move.bug("COR-1", "left from cell 2 goes to cell 0; it must go to cell 1")
def left_from_last_cell_restarts(s: int, a: Action) -> int:
    return 0 if (s, a) == (2, LEFT) else move.default(s, a)


@Stage
def reward(s_next: int) -> float:
    return -1.0


@reward.bug_of(
    Parameter(-100, 100, (0, 1)),
    "COR-2",
    "the step that reaches the goal pays {}; it pays -1 like every other",
)
def goal_pays(value: float, s_next: int) -> float:
    return value if s_next == GOAL else -1.0


@reward.bug_of(Parameter(-100, 100, (1,)), "COR-2", "every step pays {}, not -1")
def corridor_step_pays(value: float, s_next: int) -> float:
    return value


@Stage
def is_done(s_next: int) -> bool:
    return s_next == GOAL


@is_done.bug("COR-2", "the episode ends in cell 2; it must end only at the goal, 3")
def done_one_cell_early(s_next: int) -> bool:
    return s_next >= 2


@Stage
def value(p: float, q: float) -> float:
    return state_values(p, q)[START]


@value.bug("COR-3", "this is the value of cell 1; the value of a policy is that of cell 0")
def value_of_the_wrong_cell(p: float, q: float) -> float:
    return state_values(p, q)[1]


@value.bug(
    "COR-3", "the numerator has 1 + p where it needs 2 - p, as if p were the chance of going left"
)
def value_wrong_closed_form(p: float, q: float) -> float:
    return -2 * (1 + p) / (p * q)


@value.bug("COR-3", "the value is 1 too high: the step that reaches the goal costs 1 too")
def value_without_last_step(p: float, q: float) -> float:
    return value.default(p, q) + 1


@value.bug("COR-3", "this is the expected number of steps; the value is its negative")
def value_negated(p: float, q: float) -> float:
    return -value.default(p, q)


@value.bug(
    "COR-5", "a numerical solve loses its digits near p = 0 and 1; use -2(2 - p) / (p(1 - p))"
)
def value_by_linear_solve(p: float, q: float) -> float:
    transitions = [[1 - p, p, 0], [p, 0, 1 - p], [0, 1 - p, 0]]
    return float(np.linalg.solve(np.eye(3) - transitions, -np.ones(3))[START])


@value.bug_of(
    Parameter(1e-15, 0.1, (1e-4,)), "COR-3", "p is kept {} away from 0 and 1; use it as it is"
)
def value_clamps_p(margin: float, p: float, q: float) -> float:
    p, q = (min(max(chance, margin), 1 - margin) for chance in (p, q))
    return value.default(p, q)


@value.bug_of(
    Parameter(-1e12, -12, (-1000,)),
    "COR-3",
    "the value is floored at {}; the exact value knows no cap on an episode's length",
)
def value_floor(floor: float, p: float, q: float) -> float:
    return max(value.default(p, q), floor)


@Stage
def never_arrives(p: float, q: float) -> bool:
    return p == 0 or q == 0


@never_arrives.bug(
    "COR-4", "p = 0 and p = 1 reach a division by zero or a singular matrix; return -infinity first"
)
def value_divides_by_zero(p: float, q: float) -> bool:
    return False


@never_arrives.bug("COR-4", "p = 0 is guarded but p = 1 is not; both have the value -infinity")
def value_guards_only_zero(p: float, q: float) -> bool:
    return p == 0


optimum = constant(optimal_policy()[0])
optimum_rounded = optimum.set_to(
    "optimum-rounded",
    Parameter(0.5, 0.7),
    "COR-6",
    "the optimum is taken as {}; it is exactly 2 - sqrt(2)",
    is_choice=False,
)


@Stage
def slip(epsilon: float) -> float:
    """The chance that an ε-greedy policy takes the other action."""
    return epsilon / 2


@slip.bug("COR-7", "the other action is taken with chance epsilon; it must be epsilon / 2")
def epsilon_not_halved(epsilon: float) -> float:
    return epsilon


@slip.bug("COR-7", "epsilon is ignored, and 0.1 is always used")
def epsilon_ignored(epsilon: float) -> float:
    return 0.1 / 2
