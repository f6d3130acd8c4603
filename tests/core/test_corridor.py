import math
from fractions import Fraction

import gymnasium
import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rlref import CORRIDOR_ID, corridor_step, epsilon_greedy_values, exact_value, optimal_policy
from rlref.core.corridor_value import state_values
from tests.laws import EPS, clause, moderate_probabilities, probabilities


@clause("COR-1", "COR-2")
@pytest.mark.parametrize(
    ("s", "a", "s_next"), [(0, 0, 0), (0, 1, 1), (1, 0, 2), (1, 1, 0), (2, 0, 1), (2, 1, 3)]
)
def test_every_transition_costs_one_and_only_the_goal_ends(s, a, s_next):
    assert corridor_step(s, a) == (s_next, -1.0, s_next == 3)


@clause("COR-3")
@given(moderate_probabilities)
def test_closed_form_solves_the_bellman_system_of_the_step(p):
    moves = np.zeros((3, 4))
    for s in range(3):
        for a, chance in enumerate([1 - p, p]):
            moves[s, corridor_step(s, a)[0]] += chance
    solved = np.linalg.solve(np.eye(3) - moves[:, :3], -np.ones(3))
    assert state_values(p, 1 - p) == pytest.approx(solved, rel=1e-13)


@clause("COR-3")
@given(st.fractions(0, 1).filter(lambda p: 0 < p < 1))
def test_closed_form_solves_the_bellman_equations_in_fractions(p):
    v0, v1, v2 = state_values(p, 1 - p)
    assert v0 == -1 + p * v1 + (1 - p) * v0
    assert v1 == -1 + p * v0 + (1 - p) * v2
    assert v2 == -1 + (1 - p) * v1


@clause("COR-5")
@given(probabilities)
@example(1e-17)
@example(1 - EPS / 2)
def test_value_is_within_two_eps_everywhere(p):
    truth = state_values(Fraction(p), 1 - Fraction(p))[0]
    assert abs(Fraction(exact_value(p)) / truth - 1) <= 2 * EPS


@clause("COR-4")
def test_a_deterministic_policy_never_arrives():
    assert exact_value(0) == exact_value(1) == -math.inf


@clause("COR-6")
def test_optimum_is_two_minus_root_two():
    with mpmath.workdps(40):
        truth = float(2 - mpmath.sqrt(2)), float(-6 - 4 * mpmath.sqrt(2))
    assert optimal_policy() == pytest.approx(truth, rel=2 * EPS, abs=0)
    assert round(optimal_policy()[0], 2) == 0.59


@clause("COR-6")
@given(st.floats(0, 1))
def test_nothing_beats_the_optimum(p):
    assert exact_value(p) <= optimal_policy()[1] * (1 - 4 * EPS)


@clause("COR-7")
@given(st.floats(0, 0.8))
def test_optimum_beats_both_epsilon_greedy_policies(epsilon):
    assert max(epsilon_greedy_values(epsilon)) < optimal_policy()[1]


@clause("COR-7")
def test_epsilon_greedy_values_are_the_books():
    assert epsilon_greedy_values() == pytest.approx((-44.21, -82.11), abs=0.005)


@clause("COR-7")
@given(st.floats(1e-300, 1))
@example(1e-10)
@example(1e-17)
def test_epsilon_greedy_values_are_within_two_eps_everywhere(epsilon):
    slip = Fraction(epsilon) / 2
    for value, p in zip(epsilon_greedy_values(epsilon), (1 - slip, slip), strict=True):
        truth = -2 * (2 - p) / (p * (1 - p))
        assert abs(Fraction(value) / truth - 1) <= 2 * EPS


@clause("COR-7")
def test_greedy_policies_never_arrive():
    assert epsilon_greedy_values(0) == (-math.inf, -math.inf)


def test_the_environment_takes_no_render_mode_but_none():
    env = gymnasium.make(CORRIDOR_ID, render_mode=None)
    assert (env.render_mode, env.reset()[1]) == (None, {"state": 0})
    message = r"^render_mode must be None, as there is nothing to draw, not 'human'$"
    with pytest.raises(ValueError, match=message):
        type(env.unwrapped)(render_mode="human")
