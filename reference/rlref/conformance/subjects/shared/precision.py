"""The two precisions that a port may declare."""

from collections.abc import Callable
from dataclasses import dataclass

from rlref.core.cartpole import to_float32


@dataclass(frozen=True)
class Precision:
    name: str
    eps: float
    tiny: float  # the smallest normal number, below which digits are lost
    round: Callable[[float], float]


FLOAT64 = Precision("float64", 2.0**-52, 2.0**-1022, float)
FLOAT32 = Precision("float32", 2.0**-23, 2.0**-126, to_float32)
PRECISIONS = {precision.name: precision for precision in (FLOAT64, FLOAT32)}
