"""gymnax pins an older Gymnasium, so it is judged in an environment of its own."""

import gymnax
import pytest
from gymnax.wrappers.gym import GymnaxToGymWrapper, GymnaxToVectorGymWrapper

from tests.fakes import summary
from tests.proofs.test_peers import verdict


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("num_envs", [None, 8])
def test_gymnax_conforms(num_envs):
    env, _ = gymnax.make("CartPole-v1")
    env = GymnaxToVectorGymWrapper(env, num_envs) if num_envs else GymnaxToGymWrapper(env)
    assert summary(verdict("gymnax", f"{num_envs} lanes", gym=env)) == []
