"""The tape that a Python port gets as `rng`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

MOST_LAPS = 1000


class LoopingTape(np.random.Generator):
    """A NumPy generator whose uniform draws come from a list, which repeats if it runs out.

    Being a real generator, it passes through `default_rng(rng)` and Gymnasium's `np_random`.
    """

    # Other methods, such as `normal`, draw from here. They leave `used` short, and so fail.
    elsewhere = np.random.PCG64(0)

    def __init__(self, draws: Sequence[float]) -> None:
        super().__init__(self.elsewhere)
        self.draws, self.used = draws, 0

    def random(self, size: Any = None, dtype: Any = float) -> Any:  # type: ignore[override]
        if size is not None:
            values = [self.random() for _ in range(int(np.prod(size)))]
            return np.array(values, dtype).reshape(size)
        if self.used > MOST_LAPS * len(self.draws):
            raise ValueError(f"it was still drawing after {self.used} draws")
        self.used += 1
        return dtype(self.draws[(self.used - 1) % len(self.draws)])

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        shape = np.broadcast(low, high).shape or None if size is None else size
        return low + np.subtract(high, low) * self.random(shape)
