from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from rlref import (
    Tape,
    reinforce_cartpole,
    reinforce_cartpole_update,
    reinforce_update,
    softmax_prob_right,
)
from rlref.core.cartpole import CartPole
from tests.laws import STEADY, actions, clause, preferences, reals, seeds, weights


@clause("PG-1")
@given(preferences, reals(20), st.lists(actions, max_size=12))
def test_with_one_constant_feature_and_no_discount_it_is_the_corridors_update(theta, w, moves):
    rewards, seen = [-1.0] * len(moves), [(0, 1, 0, 0)] * len(moves)
    wide = np.outer(theta, (0, 1, 0, 0))
    after, w_after = reinforce_cartpole_update(wide, w, seen, moves, rewards, 0.01, 0.1, 1.0)
    assert (tuple(after[:, 1]), w_after) == reinforce_update(theta, w, moves, rewards, 0.01, 0.1)
    assert tuple(wide[:, 1]) == theta


@clause("PG-1", "PG-2")
@given(st.tuples(weights, weights), weights, actions, st.integers(0, 4), st.floats(0, 1))
def test_step_t_moves_along_the_gradient_of_the_log_policy_by_gamma_to_the_t(
    theta, seen, action, t, gamma
):
    # Blank observations move nothing, so only the last step counts.
    episode = [(0, 0, 0, 0)] * t + [seen], [action] * (t + 1), [2.0] * (t + 1)
    after, _ = reinforce_cartpole_update(theta, 0.5, *episode, 0.25, 0.0, gamma)
    for index in np.ndindex(2, 4):
        nudge = np.zeros((2, 4))
        nudge[index] = 1e-5
        up, down = (special.log_softmax((theta + n) @ seen)[action] for n in (nudge, -nudge))
        step = 0.25 * gamma**t * (2.0 - 0.5) * (up - down) / 2e-5
        assert (after - theta)[index] == pytest.approx(step, abs=1e-7)


@clause("PG-2")
def test_baseline_follows_the_discounted_return_with_no_factor_of_its_own():
    episode = [STEADY] * 2, [0, 1], [1.0, 1.0]
    assert reinforce_cartpole_update(np.zeros((2, 4)), 0, *episode, 0, 0.5, 0.5)[1] == 0.875


@clause("PG-3")
@given(seeds)
def test_a_run_samples_each_action_then_updates_and_carries_on(seed):
    totals, learned = reinforce_cartpole(3, 0.05, 0.1, 0.9, seed)
    rng, env, theta, w = np.random.default_rng(seed), CartPole(), np.zeros((2, 4)), 0.0
    for total in totals:
        seen, moves, ends = [env.reset(rng)], [], [False]
        while not any(ends):
            moves.append(int(rng.random() < softmax_prob_right(theta @ seen[-1])))
            observation, _, *ends = env.step(moves[-1])
            seen.append(observation)
        assert total == len(moves)
        episode = seen[:-1], moves, [1.0] * len(moves)
        theta, w = reinforce_cartpole_update(theta, w, *episode, 0.05, 0.1, 0.9)
    assert learned.tolist() == theta.tolist()


@clause("PG-3")
def test_an_episode_stops_at_step_500():
    env, rng, tape = CartPole(), Tape([0.5] * 4), [0.5] * 4
    observation = env.reset(rng)
    for _ in range(500):
        action = int(np.dot(STEADY, observation) > 0)
        tape.append(0.25 if action else 0.75)
        observation = env.step(action)[0]
    assert reinforce_cartpole(1, rng=Tape(tape))[0].tolist() == [500]


@clause("PG-3")
def test_default_rates_are_two_to_the_minus_ten_and_gamma_is_99_hundredths():
    stated = reinforce_cartpole(2, 2**-10, 2**-10, 0.99, 0)
    assert reinforce_cartpole(2, rng=0)[1].tolist() == stated[1].tolist()


@clause("PG-3")
def test_a_run_is_5000_episodes_by_default():
    always_left = SimpleNamespace(random=lambda: 0.999)
    assert len(reinforce_cartpole(alpha_theta=0, rng=always_left)[0]) == 5000
