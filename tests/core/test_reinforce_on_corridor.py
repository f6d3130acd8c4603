import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlref import (
    Tape,
    corridor_rollout,
    corridor_step,
    discounted_returns,
    exact_value,
    reinforce_corridor,
    reinforce_update,
    softmax_prob_right,
    theory,
)
from tests.laws import actions, clause, moderate_probabilities, preferences, reals, seeds

RIGHT_LEFT_RIGHT = [1, 0, 1], [-1.0, -1.0, -1.0]


def preferring(p):
    return 0.0, math.log(p / (1 - p))


def every_episode(p, max_steps):
    """Each episode that the cap allows, with its probability."""
    for length in range(1, max_steps + 1):
        for moves in itertools.product([0, 1], repeat=length):
            s, chance = 0, 1.0
            for a in moves:
                if s == 3:
                    break
                s, chance = corridor_step(s, a)[0], chance * (p if a else 1 - p)
            else:
                if s == 3 or length == max_steps:
                    yield moves, chance


@clause("REIN-1")
@given(st.lists(reals(10), max_size=20), st.floats(0, 1))
def test_a_return_is_the_discounted_sum_of_what_follows(rewards, gamma):
    sums = [sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]
    assert discounted_returns(rewards, gamma) == pytest.approx(sums, abs=1e-11)


@clause("REIN-2")
def test_rollout_takes_one_draw_a_step_and_stops_at_the_goal():
    tape = Tape([0.1, 0.9, 0.1, 0.1])
    assert corridor_rollout((0, 0), rng=tape) == RIGHT_LEFT_RIGHT
    assert tape.used == 3


@clause("REIN-2")
def test_rollout_is_capped_at_a_thousand_steps():
    assert corridor_rollout((50, -50), rng=0) == ([0] * 1000, [-1.0] * 1000)


@clause("COR-3", "REIN-2")
@pytest.mark.parametrize("p", [0.2, 0.59, 0.8])
def test_value_matches_monte_carlo_with_false_alarms_under_one_in_a_billion(p):
    # Chernoff's bound on the exact length distribution, so that no normal approximation is made.
    n, rng = 4000, np.random.default_rng(0)
    mean = np.mean([len(corridor_rollout(preferring(p), rng=rng)[0]) for _ in range(n)])
    chances = theory.length_distribution(p, 1000)
    excess = np.arange(1001) + exact_value(p)
    margin = min(
        (math.log(2e9) / n + max(math.log(chances @ np.exp(s * excess)) for s in (t, -t))) / t
        for t in np.geomspace(1e-4, 0.03, 50)
    )
    assert abs(mean + exact_value(p)) <= margin < -0.11 * exact_value(p)


@clause("REIN-3", "REIN-4")
def test_update_is_online():
    theta, w = reinforce_update((0, 0), 0.0, *RIGHT_LEFT_RIGHT, 0.1)
    assert (*theta, w) == pytest.approx((0.118128, -0.118128, 0), abs=5e-7)


@clause("REIN-5")
def test_advantage_is_taken_before_the_baseline_moves():
    theta, w = reinforce_update((0, 0), 0.0, *RIGHT_LEFT_RIGHT, 0.1, 0.5)
    assert (*theta, w) == pytest.approx((0.086422, -0.086422, -1.375), abs=5e-7)


@clause("REIN-3")
@given(preferences, reals(50), st.lists(actions, max_size=30), st.floats(0, 0.1), st.floats(0, 1))
def test_sum_of_theta_is_conserved(theta, w, moves, alpha_theta, alpha_w):
    after, _ = reinforce_update(theta, w, moves, [-1.0] * len(moves), alpha_theta, alpha_w)
    assert sum(after) == pytest.approx(sum(theta), abs=1e-12)


@clause("REIN-3", "REIN-5")
@given(moderate_probabilities, reals(30), st.integers(1, 7))
def test_expected_update_with_theta_and_w_fixed_is_the_capped_gradient(p, w, max_steps):
    theta, expected = preferring(p), 0.0
    for moves, chance in every_episode(p, max_steps):
        for a, g in zip(moves, discounted_returns([-1.0] * len(moves), 1.0), strict=True):
            # A one-step update from the same θ and w is that step's term, with both held fixed.
            expected += chance * (reinforce_update(theta, w, [a], [g], 1.0)[0][1] - theta[1])
    assert expected == pytest.approx(theory.capped_gradient(p, max_steps), abs=1e-11)


@clause("REIN-6")
@given(seeds, moderate_probabilities, st.none() | st.floats(0, 0.2), st.integers(1, 40))
def test_a_run_carries_theta_and_w_through_every_episode_capped_or_not(seed, p, alpha_w, cap):
    totals, p_right = reinforce_corridor(5, 2**-10, alpha_w, p, seed, cap)
    rng, theta, w = np.random.default_rng(seed), preferring(p), 0.0
    for total, p_after in zip(totals, p_right, strict=True):
        moves, rewards = corridor_rollout(theta, cap, rng)
        theta, w = reinforce_update(theta, w, moves, rewards, 2**-10, alpha_w)
        assert (total, p_after) == pytest.approx((-len(moves), softmax_prob_right(theta)))


@clause("REIN-6")
def test_a_run_starts_at_one_in_twenty_with_the_cap_at_a_thousand():
    totals, p_right = reinforce_corridor(1, 0.0, rng=Tape([0.5] * 1000))
    assert (totals[0], p_right[0]) == pytest.approx((-1000, 0.05))


@clause("REIN-6")
def test_thirty_runs_with_a_baseline_give_the_published_learning_curve():
    rng = np.random.default_rng(0)
    totals = np.mean([reinforce_corridor(1000, 2**-9, 2**-6, rng=rng)[0] for _ in range(30)], 0)
    means = [part.mean() for part in np.split(totals, [10, 50, 100, 300, 600])]
    assert means == pytest.approx([-61.6, -18.7, -12.4, -11.8, -12.2, -11.8], abs=0.05)
