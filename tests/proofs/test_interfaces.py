"""Other libraries' own objects, with no glue. Each verdict is confirmed without the checker.

All but the old Gym's and EnvPool's hold Gymnasium's CartPole. What is left to confirm is how each
shows step 500, where interfaces differ.
"""

from functools import partial

import envpool
import gym
import gymnasium
import numpy as np
import pytest
import torch
from pufferlib import emulation, vector
from stable_baselines3.common.env_util import make_vec_env
from tianshou.env import DummyVectorEnv
from torchrl.envs import GymWrapper, SerialEnv

import rlref
from tests.fakes import summary
from tests.proofs.test_peers import balance, verdict

pytestmark = pytest.mark.filterwarnings("ignore")
ONLY_TERMINATED = "fail", "CART-5", "last-fall-only-terminated"
cartpole = partial(gymnasium.make, "CartPole-v1")


def fall_on_step_500(wrapped):
    """Put a scalar CartPole one step before that."""
    wrapped.unwrapped.state = np.array([0, 0, 0.2, 1.0])
    while "_elapsed_steps" not in vars(wrapped):
        wrapped = wrapped.env
    wrapped._elapsed_steps = 499


def test_the_old_gym_marks_a_time_out_only_if_nothing_fell():
    result = verdict("gym", "CartPole-v1", gym=gym.make("CartPole-v1"))
    assert (summary(result), "its interface is Gym's before 0.26" in result.notes) == (
        [ONLY_TERMINATED],
        True,
    )
    (env := gym.make("CartPole-v1")).reset()
    fall_on_step_500(env)
    assert env.step(0)[2:] == (True, {"TimeLimit.truncated": False})


def test_the_old_gyms_vector_does_the_same():
    env = gym.vector.make("CartPole-v1", 4, asynchronous=False)
    assert summary(verdict("gym", "4 lanes", gym=env)) == [ONLY_TERMINATED]


def test_stable_baselines_marks_a_time_out_only_if_nothing_fell():
    result = verdict("stable-baselines3", "VecEnv", gym=make_vec_env(cartpole, 4))
    assert summary(result) == [ONLY_TERMINATED]
    (env := make_vec_env(cartpole)).reset()
    fall_on_step_500(env.envs[0])
    _, _, done, (info,) = env.step(np.array([0]))
    assert (done[0], info["TimeLimit.truncated"]) == (True, False)


def test_tianshou_conforms():
    assert summary(verdict("tianshou", "4 lanes", gym=DummyVectorEnv([cartpole] * 4))) == []
    (env := DummyVectorEnv([cartpole])).reset()
    fall_on_step_500(env.workers[0].env)
    seen, _, terminated, truncated, _ = env.step([0])
    assert (seen[0, 2] > 0.21, terminated[0], truncated[0]) == (True, True, True)


def test_torchrl_conforms():
    categorical = partial(GymWrapper, categorical_action_encoding=True)
    assert summary(verdict("torchrl", "one-hot", gym=GymWrapper(cartpole()))) == []
    batch = SerialEnv(4, lambda: categorical(cartpole()))
    assert summary(verdict("torchrl", "4 lanes", gym=batch)) == []
    env = GymWrapper(inner := cartpole())
    start = env.reset()
    fall_on_step_500(inner)
    after = env.rand_step(start)["next"]
    assert (after["terminated"].item(), after["truncated"].item()) == (True, True)


def test_envpools_time_steps_have_no_discount_at_a_time_out():
    result = verdict("envpool", "dm_env", gym=envpool.make_dm("CartPole-v1", num_envs=8))
    found = summary(result)
    env = envpool.make_dm("CartPole-v1", num_envs=1)
    time_step = env.reset()
    for _ in range(500):
        time_step = env.step(balance(time_step.observation.obs))
    assert (time_step.last()[0], time_step.discount[0]) == (True, 0)
    assert found == [("fail", "CART-5", "time-out-reported-as-failure")]


def test_pufferlib_1_does_not_reset_a_lane_that_has_timed_out():
    def make():
        creator = partial(emulation.GymnasiumPufferEnv, env_creator=cartpole)
        return vector.make(creator, backend=vector.Serial, num_envs=4)

    result = verdict("pufferlib", "4 lanes", gym=make)
    assert {"ENV-2", "ENV-6"} <= {finding.clause for finding in result.findings}
    env = make()
    seen = first = env.reset()[0]
    for _ in range(501):
        seen, rewards, _, truncated, _ = env.step(balance(seen))
    assert (seen is first, truncated.all(), rewards.all()) == (True, True, True)


def test_tensors_are_read_and_given():
    env = gymnasium.wrappers.vector.NumpyToTorch(gymnasium.make_vec("CartPole-v1", 8))
    assert summary(verdict("torch", "Gymnasium's NumpyToTorch", gym=env)) == []

    class Port:
        @staticmethod
        def discounted_returns(rewards: torch.Tensor, gamma):
            g, returns = torch.zeros((), requires_grad=True), []
            for reward in rewards.float().flip(0):
                returns.insert(0, g := reward + gamma * g)
            return returns

    assert rlref.assert_conforms(python=Port, strict=True).precision == "float32"
