"""The short corridor and its exact value."""

from rlref.core import corridor, corridor_value
from rlref.core.corridor import STATES
from rlref.core.notation import ACTIONS, Action
from rlref.public.arguments import fraction, one_of


def corridor_step(s: int, a: Action) -> tuple[int, float, bool]:
    """The next state, the reward, and whether the episode has ended."""
    return corridor.corridor_step(one_of("s", s, STATES), one_of("a", a, ACTIONS))


def exact_value(p: float) -> float:
    """The expected return from the start, when going right with chance p."""
    return corridor_value.exact_value(fraction("p", p))


def epsilon_greedy_values(epsilon: float = 0.1) -> tuple[float, float]:
    """The values of the only two ε-greedy policies: mostly right, then mostly left."""
    return corridor_value.epsilon_greedy_values(fraction("epsilon", epsilon))
