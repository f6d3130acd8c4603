"""Verdicts on real implementations. Each finding is confirmed without the checker."""

from importlib.metadata import version

import envpool
import gymnasium
import numpy as np
import pytest

import rlref
from tests.fakes import summary

pytestmark = pytest.mark.filterwarnings("ignore")
ADDED = "fail", "CART-2", "pole-mass-and-length-added"


def verdict(package, name, **options):
    result = rlref.check(**options)
    print(f"\n{package} {version(package)}, {name}: {result.verdict} {summary(result)}")
    assert result.breakage is None
    return result


def balance(seen):
    return (np.asarray(seen) @ (0.1, 0.5, 3, 1) > 0).astype(np.int32)


@pytest.mark.parametrize("num_envs", [None, 8])
def test_gymnasiums_numpy_cartpoles_conform(num_envs):
    result = verdict("gymnasium", f"{num_envs} lanes", gym="CartPole-v1", num_envs=num_envs)
    assert summary(result) == []


def test_gymnasiums_jax_cartpole_has_wrong_physics():
    assert summary(verdict("gymnasium", "phys2d", gym="phys2d/CartPole-v1")) == [ADDED]

    jax_env, plain = gymnasium.make("phys2d/CartPole-v1"), gymnasium.make("CartPole-v1")
    plain.reset(seed=0)
    plain.unwrapped.state = np.float64(jax_env.reset(seed=0)[0])
    assert jax_env.step(1)[0][1] - plain.step(1)[0][1] > 0.1
    assert rlref.evaluate_policy("phys2d/CartPole-v1", (0.1, 0.5, 3, 1), 2, 0) == 500


def test_gymnasiums_jax_vector_cartpole_has_wrong_physics_and_wrong_resets():
    result = verdict("gymnasium", "phys2d vector", gym="phys2d/CartPole-v1", num_envs=4)
    assert {ADDED, ("fail", "ENV-2", "autoreset-pays")} <= {*summary(result)}
    failed = {check.clause for check in result.checks if check.failed}
    assert failed == {"CART-2", "ENV-1", "ENV-2", "ENV-3"}

    env = gymnasium.make_vec("phys2d/CartPole-v1", 2)

    def until_lane_0_falls():
        seen, fell = env.reset(seed=0)[0], False
        while not fell:
            seen, _, (fell, _), _, _ = env.step(np.array([0, balance(seen[1])]))
        return seen

    before = until_lane_0_falls()
    after, rewards, *_ = env.step(np.array([0, 0]))
    assert (after[1] == before[1]).all()  # lane 1 did not move
    assert rewards[0] == 1
    until_lane_0_falls()
    env.reset()
    assert abs(env.step(np.array([0, 0]))[0][0, 1]) <= 0.05  # reset again, and not pushed


def test_envpools_own_registry_is_not_mistaken_for_gymnasiums():
    with pytest.raises(rlref.UsageError, match="envpool registers no CartPole-v1"):
        rlref.check(gym="envpool:CartPole-v1")


def test_envpool_reports_a_fall_on_step_500_only_as_truncation():
    result = verdict("envpool", "8 lanes", gym=envpool.make_gymnasium("CartPole-v1", num_envs=8))
    assert summary(result) == [
        ("fail", "CART-5", "last-fall-only-truncated"),
        ("warn", "ENV-4", "seed-ignored"),
    ]

    env = envpool.make_gymnasium("CartPole-v1", num_envs=64)
    seen, ended_early = env.reset(seed=0)[0], np.zeros(64, bool)
    for step in range(1, 501):
        seen, _, terminated, truncated, _ = env.step(balance(seen) * (step <= 491))
        ended_early |= terminated & (step < 500)
    fell = ~ended_early & (abs(seen[:, 2]) > 0.21)
    assert fell.any() and truncated[fell].all() and not terminated[fell].any()
    assert (env.reset(seed=0)[0] != env.reset(seed=0)[0]).any()
