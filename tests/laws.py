"""What the tests of the reference share: the clause marker and the inputs to quantify over."""

import sys

import pytest
from hypothesis import strategies as st

clause = pytest.mark.clause

EPS = sys.float_info.epsilon
STEADY = (0.1, 0.5, 3.0, 1.0)


def reals(bound):
    return st.floats(-bound, bound)


actions = st.sampled_from([0, 1])
seeds = st.integers(0, 2**32)
draws = st.floats(0, 1, exclude_max=True)
probabilities = st.floats(1e-300, 1, exclude_max=True)
moderate_probabilities = st.floats(0.02, 0.98)
preferences = st.tuples(reals(20), reals(20))
states = st.tuples(reals(3), reals(10), reals(3.2), reals(10))
weights = st.tuples(reals(3), reals(3), reals(3), reals(3))
decays = st.floats(0.1, 1)
# Few distinct values, so that ties are common.
score_scripts = st.lists(st.integers(-4, 4).map(float), min_size=1, max_size=25)


def scripted(scores):
    remaining = iter(scores)
    return lambda theta: next(remaining)
