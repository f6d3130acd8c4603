import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlref import exact_value, optimal_policy, theory
from tests.laws import moderate_probabilities


@given(moderate_probabilities)
def test_lengths_are_the_coefficients_of_the_generating_function(p):
    q, z = 1 - p, 0.9
    closed = p * p * q * z**3 / (1 - q * z - (p * p + q * q) * z**2 + q**3 * z**3)
    assert theory.length_distribution(p, 400) @ z ** np.arange(401) == pytest.approx(closed)


@given(st.floats(0, 1), st.integers(1, 50))
def test_capped_lengths_are_a_distribution(p, cap):
    chances = theory.length_distribution(p, cap)
    assert (len(chances), chances[0], chances.sum()) == pytest.approx((cap + 1, 0, 1))
    assert chances.min() >= 0


@given(st.floats(0.15, 0.85))
def test_mean_and_variance_of_the_lengths_are_the_closed_forms(p):
    chances, lengths = theory.length_distribution(p), np.arange(1001)
    assert theory.capped_value(p) == pytest.approx(exact_value(p), rel=1e-12)
    variance = chances @ (lengths + exact_value(p)) ** 2
    assert theory.return_variance(p) == pytest.approx(variance, rel=1e-10)


def test_the_cap_matters_near_the_ends():
    assert theory.capped_value(0.01) == pytest.approx(-379.693547115, abs=1e-9)
    assert theory.capped_value(0) == theory.capped_value(1) == -1000
    assert theory.return_variance(0) == theory.return_variance(1) == math.inf


@given(moderate_probabilities)
def test_gradient_is_the_derivative_of_the_value_in_theta(p):
    def value(theta):
        p = 1 / (1 + mpmath.exp(-theta))
        return -2 * (2 - p) / (p * (1 - p))

    slope = float(mpmath.diff(value, math.log(p / (1 - p))))
    assert theory.value_gradient(p) == pytest.approx(slope, abs=1e-9)


@given(moderate_probabilities, st.integers(1, 60))
def test_capped_gradient_equals_finite_differences(p, cap):
    slope = (theory.capped_value(p + 1e-6, cap) - theory.capped_value(p - 1e-6, cap)) / 2e-6
    assert theory.capped_gradient(p, cap) == pytest.approx(slope * p * (1 - p), abs=1e-6)


def test_gradient_vanishes_at_the_optimum_and_the_default_cap_is_a_thousand():
    assert theory.value_gradient(optimal_policy()[0]) == pytest.approx(0, abs=1e-14)
    assert theory.capped_gradient(0.01) == theory.capped_gradient(0.01, 1000)


@pytest.mark.parametrize("name", theory.__all__)
def test_bad_arguments_are_refused_by_name(name):
    with pytest.raises(ValueError, match=r"^p must"):
        getattr(theory, name)(math.nan)
    if name not in ("return_variance", "value_gradient"):
        with pytest.raises(ValueError, match=r"^max_steps must"):
            getattr(theory, name)(0.5, 0)


@pytest.mark.parametrize("p", [0, 1])
def test_an_infinite_value_has_no_gradient(p):
    with pytest.raises(ValueError, match=r"^p must"):
        theory.value_gradient(p)
