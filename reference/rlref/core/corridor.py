"""The short corridor with switched actions (Sutton and Barto, example 13.1).

    [0] ⇄ [1] ⇄ [2] → [goal]

The agent cannot tell the cells apart, so its whole policy is one number: p, the chance of "right".
"""

from rlref.core.notation import RIGHT, Action

START, GOAL = 0, 3
STATES = (0, 1, 2)
MAX_STEPS = 1000


def corridor_step(s: int, a: Action) -> tuple[int, float, bool]:
    """The next state, the reward, and whether the episode has ended (COR-1, COR-2)."""
    if s == 0:
        s_next = 1 if a == RIGHT else 0  # a wall is on the left
    elif s == 1:
        s_next = 0 if a == RIGHT else 2  # the actions are switched here
    else:
        s_next = GOAL if a == RIGHT else 1
    return s_next, -1.0, s_next == GOAL
