"""What every check of one operation needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rlref.conformance.evidence.functions.cases import as_request
from rlref.conformance.subjects.shared.cases import Answer
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.watching.watch import Loan


@dataclass(frozen=True)
class Context:
    port: Supervisor
    operation: Operation
    oracle: Oracle
    seed: int
    effort: int

    def ask(
        self, requests: Sequence[Values], *, seed: int | None = None, patience: int = 1
    ) -> list[Answer]:
        return self.port.ask(self.operation, requests, seed=seed, patience=patience)

    def try_out(self, request: Values) -> Answer | None:
        return self.port.try_out(self.operation, request)

    def own_request(self, inputs: Sequence[Any], loan: Loan | None = None) -> Values:
        """A request for the port's own generator, from all its fields but the draws."""
        return as_request(self.operation, inputs, self.oracle.precision) | {"draws": loan}
