"""The two actions, which the corridor and CartPole share, and the types of lists of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Action = int
LEFT, RIGHT = 0, 1
ACTIONS = (LEFT, RIGHT)

Array = NDArray[np.float64]
Vector = Sequence[float] | NDArray[np.floating[Any]]
