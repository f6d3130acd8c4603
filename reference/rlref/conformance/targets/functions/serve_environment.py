"""A model's CartPole behind `env_reset` and `env_step`, for `rlref serve`."""

from rlref.conformance.subjects.cartpole.lanes import Lanes
from rlref.conformance.subjects.generator.model import Generator
from rlref.conformance.subjects.shared.fields import spell
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.targets.functions import wire
from rlref.core.notation import LEFT, RIGHT


class ServedEnvironment:
    def __init__(self, model: Model) -> None:
        self.model, self.has_begun = model, False
        self.lanes = Lanes(model, 1, Generator(model, 0))

    def seed(self, seed: int) -> None:
        self.lanes.draws = Generator(self.model, seed)

    def reply(self, name: str, arguments: list[float]) -> str:
        if name == wire.ENV_RESET:
            wire.read_fields((), arguments)
            self.has_begun = True
            observation, *_ = self.lanes.reset(0, is_automatic=False)
            return " ".join(spell(float(number)) for number in observation)
        if arguments not in ([LEFT], [RIGHT]):
            raise wire.Garbled(f"{wire.ENV_STEP} takes one action, which is 0 or 1")
        lane, physics = self.lanes.lanes[0], self.lanes.physics
        if not self.has_begun or (lane.has_ended and lane.elapsed):
            raise wire.Garbled(f"no episode is under way: send {wire.ENV_RESET}")
        observation, *outcome = self.lanes.step(0, int(arguments[0]), lane.drawn)
        if physics.shows_a_start(outcome[1], outcome[2], lane.elapsed - 1):
            observation, *_ = self.lanes.reset(0, is_automatic=True)
        return " ".join(spell(float(number)) for number in (*observation, *outcome))
