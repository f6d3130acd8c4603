import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rlref import Tape, cross_entropy_method, cross_entropy_search, evaluate_policy, standard_normal
from rlref.core import cross_entropy
from tests.laws import clause, draws, score_scripts, scripted, seeds

# The two draws that give a normal value of exactly 1.
ONE = [1 - math.exp(-0.5), 0]


@clause("CEM-1")
@given(draws, draws)
def test_normal_is_the_cosine_branch_of_box_and_muller(u, v):
    radius = stats.rayleigh.ppf(u)
    assert standard_normal(Tape([u, v])) == pytest.approx(radius * np.cos(math.tau * v), abs=2e-8)


@clause("CEM-1")
def test_normal_values_are_normal_with_false_alarms_under_one_in_a_billion():
    rng = np.random.default_rng(0)
    assert stats.kstest([standard_normal(rng) for _ in range(20_000)], "norm").pvalue > 1e-9


@clause("CEM-2", "CEM-5")
@given(st.floats(0, 3), st.floats(0, 3), st.floats(0.5, 5))
def test_candidates_spread_by_the_fitted_and_the_fading_variance(deviation, extra, fade):
    tape, mean = Tape(ONE * 4), 0.0
    search = cross_entropy_search(np.sum, 1, 4, 1, 1, deviation, extra, fade, tape)
    for t, generation in enumerate(list(search)[1:]):
        mean += math.sqrt((deviation**2 if t == 0 else 0) + extra**2 * max(1 - t / fade, 0))
        assert generation.candidates.item() == pytest.approx(mean)


@clause("CEM-3", "CEM-4")
@given(score_scripts, st.integers(1, 25), seeds)
def test_refit_is_the_mean_and_deviation_of_the_earliest_best(scores, n_elite, seed):
    n_elite = min(n_elite, len(scores))
    _, last = cross_entropy_search(scripted(scores), 2, 1, len(scores), n_elite, rng=seed)
    elites = last.candidates[sorted(range(len(scores)), key=lambda i: -scores[i])[:n_elite]]
    assert last.scores.tolist() == scores
    assert last.mean == pytest.approx(elites.mean(axis=0))
    assert last.deviation == pytest.approx(elites.std(axis=0))


@clause("CEM-2")
def test_search_starts_at_mean_zero_and_finds_the_top_of_a_bowl():
    top = np.array([1.5, -0.5])
    start, *_, last = cross_entropy_search(lambda theta: -((theta - top) ** 2).sum(), 2, rng=0)
    assert (start.mean.tolist(), start.deviation.tolist()) == ([0, 0], [1, 1])
    assert (start.candidates.shape, start.scores.shape) == ((0, 2), (0,))
    assert last.mean == pytest.approx(top, abs=0.01)


@clause("CEM-6")
def test_defaults_are_50_iterations_of_200_candidates_with_40_kept():
    *_, default = cross_entropy_search(np.sum, 1, rng=0)
    *_, stated = cross_entropy_search(np.sum, 1, 50, 200, 40, 1, 0.5, 25, 0)
    assert default.mean == stated.mean


@clause("CEM-6")
@given(seeds)
def test_method_scores_each_candidate_on_one_episode_and_returns_the_mean(seed):
    rng = np.random.default_rng(seed)
    options = 2, 4, 2, 2.0, 0.7, 3.0
    *_, last = cross_entropy_search(
        lambda theta: evaluate_policy("CartPole-v1", theta, 1, rng), 4, *options, rng
    )
    assert cross_entropy_method("CartPole-v1", 4, *options, seed).tolist() == last.mean.tolist()


@clause("CEM-2")
@given(seeds)
def test_normal_values_fill_one_candidate_after_another(seed):
    _, first = cross_entropy_search(np.sum, 3, 1, 2, 1, 2.0, 0.0, rng=seed)
    rng = np.random.default_rng(seed)
    assert first.candidates.ravel().tolist() == [2 * standard_normal(rng) for _ in range(6)]


@clause("CEM-6")
def test_on_an_environment_the_defaults_are_the_searchs(monkeypatch):
    monkeypatch.setattr(cross_entropy, "policy_scorer", lambda *_, **__: np.sum)
    *_, last = cross_entropy_search(np.sum, 4, rng=0)
    assert (cross_entropy_method("CartPole-v1", 4, rng=0) == last.mean).all()
