import math

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlref import (
    Tape,
    cartpole_observe,
    cartpole_reset,
    cartpole_step,
    cartpole_timed_step,
    linear_policy,
)
from rlref.core.cartpole import CartPole
from tests.laws import STEADY, actions, clause, seeds, states, weights


@clause("CART-1", "CART-2", "CART-3", "CART-4", "CART-7")
@given(states, actions)
def test_a_step_equals_gymnasiums_bit_for_bit(state, action):
    env = gymnasium.make("CartPole-v1").unwrapped
    env.state = np.array(state)
    observation, reward, terminated, _, _ = env.step(action)
    assert cartpole_step(state, action) == (tuple(env.state), reward, terminated)
    assert cartpole_observe(env.state) == tuple(observation.tolist())


@clause("CART-5", "CART-6", "ENV-1")
@given(seeds, weights | st.just(STEADY))
def test_whole_seeded_episodes_equal_gymnasiums(seed, theta):
    theirs, ours, rng = gymnasium.make("CartPole-v1"), CartPole(), np.random.default_rng(seed)
    for episode_seed in (seed, None):
        observation, ends = ours.reset(rng), [False]
        assert observation == tuple(theirs.reset(seed=episode_seed)[0].tolist())
        while not any(ends):
            action = linear_policy(theta, observation)
            observation, reward, *ends = ours.step(action)
            seen, *rest, _ = theirs.step(action)
            assert (observation, reward, *ends) == (tuple(seen.tolist()), *rest)


@clause("CART-2")
@given(states, actions)
def test_physics_is_mirror_symmetric(state, action):
    after, *rest = cartpole_step(state, action)
    assert cartpole_step([-s for s in state], 1 - action) == (tuple(-s for s in after), *rest)


@clause("CART-2")
@given(states, actions)
def test_accelerations_obey_newtons_laws_for_a_rod_on_a_cart(state, action):
    _, x_dot, theta, omega = state
    after = cartpole_step(state, action)[0]
    x_acc, theta_acc = (after[1] - x_dot) / 0.02, (after[3] - omega) / 0.02
    sin, cos = math.sin(theta), math.cos(theta)
    force = 1.1 * x_acc + 0.05 * (theta_acc * cos - omega**2 * sin)
    assert force == pytest.approx(10 if action else -10)
    assert 4 / 3 * 0.5 * theta_acc + x_acc * cos == pytest.approx(9.8 * sin, abs=1e-10)


@clause("CART-3", "CART-4")
@pytest.mark.parametrize(("index", "limit"), [(0, 2.4), (2, 0.20943951023931953)])
@pytest.mark.parametrize("side", [-1, 1])
def test_failure_is_strict_and_the_failing_step_pays(index, limit, side):
    for place, fails in [(limit, False), (math.nextafter(limit, 3), True)]:
        assert cartpole_step(np.eye(4)[index] * side * place, 0)[1:] == (1.0, fails)


@clause("CART-5")
@given(states, actions, st.sampled_from([0, 199, 498, 499]))
def test_step_500_is_truncated_whether_or_not_it_fails(state, action, elapsed):
    untimed = cartpole_step(state, action)
    assert cartpole_timed_step(state, action, elapsed) == (*untimed, elapsed == 499)


@clause("CART-6")
def test_a_reset_takes_four_draws_in_order():
    assert cartpole_reset(Tape([0, 0.25, 0.5, 0.75])) == pytest.approx((-0.05, -0.025, 0, 0.025))
