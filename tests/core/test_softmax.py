import math

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlref import Tape, score_function, softmax_prob_right
from rlref.core.softmax import sample_action
from tests.laws import EPS, actions, clause, draws, preferences, reals


@clause("SOFT-1")
@given(preferences)
def test_probability_is_the_softmax_in_high_precision(theta):
    with mpmath.workdps(40):
        left, right = map(mpmath.exp, theta)
        truth = float(right / (left + right))
    assert softmax_prob_right(theta) == pytest.approx(truth, rel=0, abs=2 * EPS)


@clause("SOFT-1")
@given(preferences, reals(1000))
def test_softmax_ignores_a_shift(theta, shift):
    shifted = [preference + shift for preference in theta]
    assert softmax_prob_right(shifted) == pytest.approx(softmax_prob_right(theta), rel=1e-12)


@clause("SOFT-3")
@given(st.tuples(reals(1.7e308), reals(1.7e308)))
def test_softmax_never_overflows(theta):
    assert 0 <= softmax_prob_right(theta) <= 1


@clause("SOFT-2")
@given(preferences, actions)
def test_score_sums_to_zero(theta, action):
    assert abs(sum(score_function(theta, action))) <= EPS


@clause("SOFT-2")
@given(preferences, st.sampled_from([0, 1]))
def test_score_has_mean_zero_under_the_policy(theta, i):
    p = softmax_prob_right(theta)
    assert abs((1 - p) * score_function(theta, 0)[i] + p * score_function(theta, 1)[i]) <= EPS


@clause("SOFT-2")
@given(st.tuples(reals(3), reals(3)), actions, st.sampled_from([0, 1]))
def test_score_equals_finite_differences(theta, action, i):
    def log_chance(nudge):
        p = softmax_prob_right([t + nudge * (j == i) for j, t in enumerate(theta)])
        return math.log(p if action else 1 - p)

    slope = (log_chance(1e-5) - log_chance(-1e-5)) / 2e-5
    assert score_function(theta, action)[i] == pytest.approx(slope, abs=1e-7)


@clause("SOFT-4")
@given(draws)
def test_only_a_draw_below_the_probability_goes_right(u):
    assert sample_action(u, Tape([u])) == 0
    assert sample_action(math.nextafter(u, 1), Tape([u])) == 1
