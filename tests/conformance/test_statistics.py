"""Each test's calibration, by simulation at a level loose enough for false alarms to be counted."""

import math

import numpy as np
import pytest
from scipy import stats

from rlref import softmax_prob_right, theory
from rlref.conformance.evidence.from_functions import own_generator
from rlref.conformance.evidence.own_generator.sampling import draw
from rlref.conformance.subjects.cartpole.starts import start_measures
from rlref.conformance.subjects.reinforce.corridor_own_generator import (
    CAP,
    LEANING_LEFT,
    length_measures,
)
from rlref.conformance.subjects.searches.annealing.samples import perturbations
from rlref.conformance.subjects.searches.cross_entropy.samples import normal_pairs
from rlref.conformance.subjects.shared import statistics
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.serve import reference_port
from rlref.conformance.targets.functions.supervisor import Supervisor

LOOSE = 0.1


def episodes(rng):
    p = softmax_prob_right(LEANING_LEFT)
    lengths = rng.choice(CAP + 1, 500, p=theory.length_distribution(p, CAP))
    return length_measures(REFERENCE, np.column_stack([lengths, rng.random(500) < p]))


NULLS = {
    "variance": lambda rng: [statistics.mean_square("", rng.normal(size=600))],
    "starts": lambda rng: start_measures(REFERENCE, rng.uniform(-0.05, 0.05, (600, 4))),
    "15-bit draws": lambda rng: perturbations().exact(
        rng.integers(2**15, size=(600, 4)) / 2**14 - 1
    ),
    "normal values": lambda rng: normal_pairs().exact(rng.normal(size=(600, 2))),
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


def test_calibration_keeps_its_level_when_each_chance_depends_on_the_past_and_sees_a_bias():
    def measure(rng, bias):
        hits, chances = [False], []
        for u in rng.random(300):
            chances.append(0.05 if hits[-1] else 0.6)
            hits.append(u < chances[-1] + bias)
        return statistics.calibration("", np.array(hits[1:]), np.array(chances))

    rng = np.random.default_rng(0)
    assert np.mean([measure(rng, 0).p_value < LOOSE for _ in range(500)]) < LOOSE
    assert all(measure(rng, 0.3).failed for _ in range(20))


def test_a_shares_tolerance_is_the_edge_of_failing():
    def measure(k):
        return statistics.share("", np.arange(1000) < k, 0.5)

    edge = 500 + round(1000 * measure(900).tolerance())
    assert (measure(edge).failed, measure(edge + 1).failed) == (False, True)


def test_one_run_makes_no_more_tests_than_the_budget_is_split_between():
    port = Supervisor(reference_port())
    declared = {each: own_generator(each, REFERENCE) for each in OPERATIONS.values()}

    def n_tests(operation, sampling):
        if sampling.exact is None:
            return 1 + len(sampling.columns)
        return 1 + len(list(sampling.exact(draw(sampling, port, operation, 0, 1))))

    from_samples = sum(
        n_tests(operation, sampling)
        for operation, own in declared.items()
        for sampling in (*own.samples, *own.stand_ins)
    )
    from_watched_steps = 3 * len(declared[OPERATIONS["reinforce_cartpole"]].scripts.scripts)
    assert from_samples + from_watched_steps <= statistics.MOST_TESTS
    assert {each.name for each, own in declared.items() if own.samples} == port.declaration.own


@pytest.mark.parametrize("n", [250, 1000])
def test_the_two_sample_bound_is_above_the_exact_tail(n):
    for k in range(1, n // 2):
        exact = min(2 * math.comb(2 * n, n - k) / math.comb(2 * n, n), 1)
        assert statistics.likeness("", np.arange(n) / n, (np.arange(n) + k) / n).p_value >= exact
