"""A program that keeps a CartPole's state to itself, behind `env_reset` and `env_step`."""

from collections.abc import Sequence
from typing import Any

from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import (
    OF_ARRAYS,
    OF_SEEDS,
    Environment,
    Stepped,
    Table,
)
from rlref.conformance.targets.functions import wire
from rlref.conformance.targets.functions.process import ProcessPort
from rlref.core.notation import Action


class Stateful:
    """It has no `close`, since the port's other operations are still to be asked."""

    def __init__(self, port: ProcessPort) -> None:
        self.port = port


class Protocol(Environment):
    def __init__(self, env: Stateful, monitor: Monitor) -> None:
        super().__init__(env, monitor)
        self.port, self.precision = env.port, env.port.declaration.precision
        self.cannot_show |= OF_ARRAYS
        if not self.port.declaration.takes_a_seed:
            self.cannot_show |= OF_SEEDS

    @staticmethod
    def recognises(env: Any) -> bool:
        return isinstance(env, Stateful)

    def description(self) -> str:
        return f"the environment is behind {wire.ENV_RESET} and {wire.ENV_STEP}"

    def convention(self) -> str:
        return "the protocol's"

    def read_start(self, line: str) -> list[float]:
        return [*wire.read_shown(wire.STARTED, line, self.precision), 0, 0, 0]

    def read_step(self, line: str) -> list[float]:
        return wire.read_shown(wire.STEPPED, line, self.precision)

    def reset(self, seed: int | None) -> Table:
        self.calls.monitor.begin_call(wire.ENV_RESET)
        if seed is not None and self.port.declaration.takes_a_seed:
            self.port.seed(seed)
        table = self.port.exchange([wire.ENV_RESET], self.read_start)
        self.calls.end()
        return table

    def step(self, actions: Sequence[Action]) -> Stepped:
        request = f"{wire.ENV_STEP} {int(actions[0])}"
        self.calls.monitor.begin_call(request)
        row = self.port.ask_one(request, self.read_step)
        self.calls.end()
        return Stepped([row], {})
