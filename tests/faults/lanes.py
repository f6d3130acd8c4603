"""The lanes of a Gymnasium environment, for faults to bend."""

from rlref.core.cartpole import CartPole


class Lanes:
    def __init__(self, n, draws):
        self.envs, self.draws = [CartPole() for _ in range(n)], draws
        self.pending = set()  # lanes whose episode has just ended
        for env in self.envs:
            env.reset(draws)

    def restart(self, lane, automatic):
        env = self.envs[lane]
        observation = env.reset(self.draws)
        self.pending.discard(lane)
        return observation, 0.0, False, False

    def advance(self, lane, action):
        env = self.envs[lane]
        observation, reward, terminated, truncated = env.step(action)
        if terminated or truncated:
            self.pending.add(lane)
        return observation, reward, terminated, truncated

    def next_start(self):
        return CartPole().reset(self.draws)
