"""The lanes of a Gymnasium environment, for faults to bend."""

from rlref.core.actions import Action
from rlref.core.cartpole import CartPole, State
from rlref.core.randomness import Draws

Outcome = tuple[State, float, bool, bool]


class Lanes:
    def __init__(self, n: int, draws: Draws) -> None:
        self.envs, self.draws = [CartPole() for _ in range(n)], draws
        self.pending: set[int] = set()  # lanes whose episode has just ended
        for env in self.envs:
            env.reset(draws)

    def restart(self, lane: int, automatic: bool) -> Outcome:
        env = self.envs[lane]
        observation = env.reset(self.draws)
        self.pending.discard(lane)
        return observation, 0.0, False, False

    def advance(self, lane: int, action: Action) -> Outcome:
        env = self.envs[lane]
        observation, reward, terminated, truncated = env.step(action)
        if terminated or truncated:
            self.pending.add(lane)
        return observation, reward, terminated, truncated

    def next_start(self) -> State:
        return CartPole().reset(self.draws)
