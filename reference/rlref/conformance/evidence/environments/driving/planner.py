"""Finding actions that bring the pole to a chosen place, by trying many on a model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.driving.steering import Steering
from rlref.core.notation import Array

# How far each of many states, given as rows of components, is from what is wanted after n steps.
Cost = Callable[[Array, int], Array]
# How many states are searched at once, so that they fit the processor's cache.
STATES_AT_ONCE = 4096


def plan(
    steering: Steering, seen: Sequence[float], cost: Cost, guide: Cost, depth: int, width: int
) -> list[int]:
    """The cheapest way of at most `depth` steps, none of which fails except perhaps the last.

    It is a beam search: after each step, the `width` states that `guide` rates best go on.
    """
    states: Any = np.array(seen)[:, None]
    ways = np.zeros(1, np.int64)  # the actions so far, one to a bit
    best, best_way, best_length = np.inf, 0, 0
    for n in range(1, depth + 1):
        states = steering.successors(states)
        ways = np.concatenate([ways, ways | 1 << (n - 1)])
        costs = cost(states, n)
        if costs[i := costs.argmin()] < best:
            best, best_way, best_length = costs[i], int(ways[i]), n
        kept = np.flatnonzero(np.logical_not(steering.physics.has_failed(states)))
        if len(kept) > width:
            kept = kept[guide(states, n)[kept].argpartition(width)[:width]]
        if not len(kept):
            break
        states, ways = states[:, kept], ways[kept]
    return [best_way >> k & 1 for k in range(best_length)]


def plan_each(
    steering: Steering, seen: Array, cost: Cost, guide: Cost, depth: int, width: int
) -> tuple[Any, Any]:
    """`plan` for every lane: the actions of each, one to a bit, and how many there are."""
    size = max(STATES_AT_ONCE // width, 1)
    groups = (seen[first : first + size] for first in range(0, len(seen), size))
    plans = [plan_together(steering, group, cost, guide, depth, width) for group in groups]
    ways, lengths = zip(*plans, strict=True)
    return np.concatenate(ways), np.concatenate(lengths)


def plan_together(
    steering: Steering, seen: Array, cost: Cost, guide: Cost, depth: int, width: int
) -> tuple[Any, Any]:
    states: Any = seen.T[:, :, None]  # component, lane, candidate
    lanes = np.arange(len(seen))
    ways, alive = np.zeros((len(seen), 1), np.int64), np.ones((len(seen), 1), bool)
    best = np.full(len(seen), np.inf)
    best_ways, best_lengths = np.zeros((2, len(seen)), np.int64)
    for n in range(1, depth + 1):
        states = steering.successors(states)
        ways, alive = np.hstack([ways, ways | 1 << (n - 1)]), np.hstack([alive, alive])
        costs = np.where(alive, cost(states, n), np.inf)
        cheapest = lanes, costs.argmin(axis=1)
        better = costs[cheapest] < best
        best[better], best_ways[better] = costs[cheapest][better], ways[cheapest][better]
        best_lengths[better] = n
        alive &= np.logical_not(steering.physics.has_failed(states))
        if not alive.any():
            break
        if alive.shape[1] > width:
            ratings = np.where(alive, guide(states, n), np.inf)
            kept = ratings.argpartition(width, axis=1)[:, :width] + alive.shape[1] * lanes[:, None]
            states = states.reshape(4, -1).take(kept, axis=1)
            ways, alive = ways.take(kept), alive.take(kept)
    return best_ways, best_lengths
