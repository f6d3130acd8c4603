"""Finding actions that bring the pole to a chosen place, by trying many with the reference."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlref.core.arguments import Array
from rlref.core.cartpole import advance, has_failed

# How far each of many states, given as rows of components, is from what is wanted after n steps.
Cost = Callable[[Array, int], Array]


def plan(seen: Sequence[float], cost: Cost, guide: Cost, depth: int, width: int) -> list[int]:
    """The cheapest way of at most `depth` steps, none of which fails except perhaps the last.

    It is a beam search: after each step, the `width` states that `guide` rates best go on.
    """
    states: Any = np.array(seen)[:, None]
    ways = np.zeros(1, np.int64)  # the actions so far, one to a bit
    best, best_way, best_length = np.inf, 0, 0
    for n in range(1, depth + 1):
        sin, cos = np.sin(states[2]), np.cos(states[2])
        states = np.hstack([advance(states, action, sin, cos) for action in (0, 1)])
        ways = np.concatenate([ways, ways | 1 << (n - 1)])
        costs = cost(states, n)
        if costs[i := costs.argmin()] < best:
            best, best_way, best_length = costs[i], int(ways[i]), n
        kept = np.flatnonzero(np.logical_not(has_failed(states)))
        if len(kept) > width:
            kept = kept[guide(states, n)[kept].argpartition(width)[:width]]
        if not len(kept):
            break
        states, ways = states[:, kept], ways[kept]
    return [best_way >> k & 1 for k in range(best_length)]
