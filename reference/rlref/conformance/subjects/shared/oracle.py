"""What a port is held to."""

from dataclasses import dataclass

from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Model


@dataclass(frozen=True)
class Oracle:
    """The model whose answers are right, and the precision at which the port must match them."""

    model: Model
    precision: Precision
