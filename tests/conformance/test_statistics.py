"""Each test's calibration, by simulation at a level loose enough for false alarms to be counted."""

import math

import numpy as np
import pytest
from scipy import stats

from rlref import theory
from rlref.conformance.checks import samplings, statistics
from rlref.conformance.gym.recorder import WATCHED_LANES
from rlref.conformance.ports.serve import reference_port

LOOSE = 0.1


def episodes(rng):
    p = samplings.softmax_prob_right(samplings.LEANING_LEFT)
    lengths = rng.choice(samplings.CAP + 1, 500, p=theory.length_distribution(p, samplings.CAP))
    return samplings.length_measures(np.column_stack([lengths, rng.random(500) < p]))


NULLS = {
    "starts": lambda rng: samplings.start_measures(rng.uniform(-0.05, 0.05, (600, 4))),
    "15-bit draws": lambda rng: samplings.perturbation_measures(
        rng.integers(2**15, size=(600, 4)) / 2**14 - 1
    ),
    "normal values": lambda rng: samplings.normal_measures(rng.normal(size=(600, 2))),
    "episodes": episodes,
    "two samples": lambda rng: [statistics.likeness("", *rng.exponential(size=(2, 250)))],
    "two samples with atoms": lambda rng: [
        statistics.likeness("", rng.poisson(30, 250) / 7, np.float32(rng.poisson(30, 250) / 7))
    ],
}


@pytest.mark.parametrize("name", NULLS)
def test_false_alarms_come_no_more_often_than_the_level_and_do_come(name):
    rng, trials = np.random.default_rng(0), 2000 if name.startswith("two") else 250
    alarms = np.array([[m.p_value < LOOSE for m in NULLS[name](rng)] for _ in range(trials)])
    assert alarms.sum(axis=0).max() <= stats.binom.isf(1e-6 / alarms.shape[1], trials, LOOSE)
    assert LOOSE / 50 < alarms.mean() < LOOSE


@pytest.mark.parametrize("two_samples", [False, True])
def test_a_gap_as_wide_as_the_report_states_is_detected(two_samples):
    rng, n = np.random.default_rng(0), 1000
    for _ in range(100):
        shifted = rng.random(n) + statistics.detectable_gap(n, two_samples)
        others = rng.random(n)
        test = (
            statistics.likeness("", shifted, others)
            if two_samples
            else statistics.uniformity("", shifted)
        )
        assert test.failed


def test_a_shares_tolerance_is_the_edge_of_failing():
    def measure(k):
        return statistics.share("", np.arange(1000) < k, 0.5)

    edge = 500 + round(1000 * measure(900).tolerance())
    assert (measure(edge).failed, measure(edge + 1).failed) == (False, True)


def test_one_run_makes_no_more_tests_than_the_budget_is_split_between():
    def n_tests(sampling):
        rows = np.random.default_rng(0).random((50, len(sampling.columns)))
        return 1 + (len(list(sampling.exact(rows))) if sampling.exact else len(sampling.columns))

    from_observations = 3 * (n_tests(samplings.SAMPLINGS[0]) + 4) + 4 * WATCHED_LANES
    assert max(sum(map(n_tests, samplings.SAMPLINGS)), from_observations) <= statistics.MOST_TESTS
    assert {each.operation for each in samplings.SAMPLINGS} == reference_port().declaration.own


@pytest.mark.parametrize("n", [250, 1000])
def test_the_two_sample_bound_is_above_the_exact_tail(n):
    for k in range(1, n // 2):
        exact = min(2 * math.comb(2 * n, n - k) / math.comb(2 * n, n), 1)
        assert statistics.likeness("", np.arange(n) / n, (np.arange(n) + k) / n).p_value >= exact
