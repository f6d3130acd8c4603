"""Gymnasium's CartPole behind a small likeness of each library's interface.

`nox -s peers` judges the libraries themselves.
"""

from types import SimpleNamespace

import numpy as np
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.wrappers import TimeLimit


def cartpole(gravity=9.8):
    env = CartPoleEnv()
    env.gravity = gravity
    env.reset(seed=99)
    return TimeLimit(env, 500)


def library_class(package, name):
    return type(name, (), {"__module__": f"{package}.core"})


class Tensor:
    """As one on a GPU, which NumPy cannot read."""

    def __init__(self, numbers, device="cuda"):
        self.numbers, self.device = np.array(numbers), device

    def __array__(self, *_, **__):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")

    def detach(self):
        return self

    def cpu(self):
        return SimpleNamespace(numpy=self.numbers.copy)


TORCH = SimpleNamespace(as_tensor=lambda numbers, dtype=None, device=None: Tensor(numbers, device))


class CuPyArray:
    __module__ = "cupy"
    __cuda_array_interface__ = None
    __array__ = Tensor.__array__

    def __init__(self, numbers):
        self.get = np.array(numbers).copy


CUPY = SimpleNamespace(asarray=CuPyArray)


class OldGym:
    def __init__(self, **constants):
        self.inner = cartpole(**constants)

    def seed(self, seed):
        self.inner.reset(seed=seed)

    def reset(self):
        return self.inner.reset()[0]

    def step(self, action):
        seen, reward, fell, is_late, _ = self.inner.step(action)
        return seen, reward, fell or is_late, {"TimeLimit.truncated": not fell} if is_late else {}


class Homemade:
    def __init__(self, **constants):
        self.inner = cartpole(**constants)

    def reset(self):
        return self.inner.reset()[0].reshape(4, 1)

    def step(self, action):
        seen, reward, fell, is_late, _ = self.inner.step(action)
        return seen.reshape(4, 1), reward, fell or is_late


class VecEnv(library_class("stable_baselines3", "VecEnv")):
    num_envs = 2

    def __init__(self, **constants):
        self.lanes = [OldGym(**constants) for _ in range(self.num_envs)]

    def seed(self, seed):
        for i, lane in enumerate(self.lanes):
            lane.seed(seed + i)

    def reset(self):
        return np.array([lane.reset() for lane in self.lanes])

    def step(self, actions):
        rows = []
        for lane, action in zip(self.lanes, actions, strict=True):
            seen, reward, done, info = lane.step(action)
            if done:
                info["terminal_observation"], seen = seen, lane.reset()
            rows.append((seen, reward, done, info))
        *arrays, infos = zip(*rows, strict=True)
        return *map(np.array, arrays), list(infos)


class Tianshou(library_class("tianshou", "BaseVectorEnv")):
    def __init__(self, **constants):
        self.lanes = [cartpole(**constants) for _ in range(2)]
        self.metadata = [{}, {}]

    def __len__(self):
        return 2

    def seed(self, seed):
        for i, lane in enumerate(self.lanes):
            lane.reset(seed=seed + i)

    def reset(self, env_id=(0, 1)):
        return np.array([self.lanes[i].reset()[0] for i in env_id]), None

    def step(self, actions):
        rows = (lane.step(action) for lane, action in zip(self.lanes, actions, strict=True))
        return tuple(map(np.array, zip(*rows, strict=True)))


class PufferLib:
    num_agents = 2

    def __init__(self, **constants):
        self.inner = Tianshou(**constants)

    def reset(self, seed=42):
        self.inner.seed(seed)
        self.ended = [False, False]
        return self.inner.reset()[0], []

    def step(self, actions):
        rows = [
            (lane.reset()[0], 0, False, False) if has_ended else lane.step(action)[:4]
            for lane, action, has_ended in zip(self.inner.lanes, actions, self.ended, strict=True)
        ]
        self.ended = [any(row[2:]) for row in rows]
        return *map(np.array, zip(*rows, strict=True)), []


class Gymnax:
    default_params = step_env = SimpleNamespace(gravity=9.8)

    def __init__(self):
        self.physics = CartPoleEnv()

    def reset(self, key, params):
        start = np.random.default_rng(key).uniform(-0.05, 0.05, 4)
        return np.float32(start), (start, 0)

    def step(self, key, state, action, params):
        physics, (physics.state, elapsed) = self.physics, state
        physics.gravity, physics.steps_beyond_terminated = params.gravity, None
        seen, reward, fell, *_ = physics.step(action)
        is_late = elapsed + 1 >= 500
        shown = self.reset(key, params) if fell or is_late else (seen, (physics.state, elapsed + 1))
        return *shown, reward, fell, is_late, {"final_observation": seen}


def gymnax(gravity=9.8):
    return Gymnax(), SimpleNamespace(gravity=gravity)


class DmEnv(library_class("dm_env", "Environment")):
    def __init__(self, **constants):
        self.inner = cartpole(**constants)

    def reset(self):
        return SimpleNamespace(observation={"state": self.inner.reset()[0]})

    def step(self, action):
        seen, reward, fell, is_late, _ = self.inner.step(action)
        kind = 2 if fell or is_late else 1
        return SimpleNamespace(
            step_type=kind, reward=reward, discount=1 - fell, observation={"state": seen}
        )


class TensorDict(dict):
    def set(self, key, value):
        return TensorDict(self | {key: value})


class OneHot(library_class("torchrl", "OneHot")):
    shape, dtype, device = (2,), None, "cuda"


class TorchRL(library_class("torchrl", "EnvBase")):
    batch_size, action_key, reward_key, action_spec = (), "action", "reward", OneHot()

    def __init__(self, **constants):
        self.inner = cartpole(**constants)
        self.observation_keys = self.observation_spec = {"observation": np.zeros(4)}

    def set_seed(self, seed):
        self.inner.reset(seed=seed)

    def reset(self):
        return TensorDict(observation=Tensor(self.inner.reset()[0]))

    def step(self, given):
        seen, reward, fell, is_late, _ = self.inner.step(given["action"].numbers.argmax())
        numbers = {
            "reward": reward,
            "terminated": fell,
            "truncated": is_late,
            "done": fell or is_late,
        }
        after = {key: Tensor([value]) for key, value in numbers.items()}
        return given.set("next", TensorDict(after, observation=Tensor(seen)))

    def step_mdp(self, taken):
        return taken["next"]
