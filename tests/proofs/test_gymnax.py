"""gymnax pins an older Gymnasium, so it is judged in an environment of its own."""

import gymnasium
import gymnax
import jax
import numpy as np
import pytest
from gymnax.wrappers.gym import GymnaxToGymWrapper, GymnaxToVectorGymWrapper

from tests.fakes import summary
from tests.proofs.test_peers import balance, verdict


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("num_envs", [None, 8])
def test_gymnax_conforms(num_envs):
    env, _ = gymnax.make("CartPole-v1")
    env = GymnaxToVectorGymWrapper(env, num_envs) if num_envs else GymnaxToGymWrapper(env)
    assert summary(verdict("gymnax", f"{num_envs} lanes", gym=env)) == []


@pytest.mark.filterwarnings("ignore")
def test_gymnaxs_own_functions_conform():
    result = verdict("gymnax", "(env, params)", gym=gymnax.make("CartPole-v1"))
    assert (summary(result), "its interface is gymnax's" in result.notes) == ([], True)

    env, params = gymnax.make("CartPole-v1")
    key, plain = jax.random.PRNGKey(0), gymnasium.make("CartPole-v1")
    seen, state = env.reset(key, params)
    plain.reset()
    for step in range(500):
        plain.unwrapped.state, action = np.float64(seen), int(balance(seen))
        seen, state, reward, fell, is_late, info = env.step(key, state, action, params)
        assert np.allclose(info["final_observation"], plain.step(action)[0], atol=1e-6)
        assert (reward, fell, is_late) == (1, False, step == 499)
