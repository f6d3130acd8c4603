import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlref import (
    Tape,
    annealed_search,
    evaluate_policy,
    metropolis_annealing,
    metropolis_search,
    simulated_annealing,
)
from tests.laws import clause, decays, score_scripts, scripted, seeds


def search(scores, **options):
    return list(annealed_search(scripted(scores), 3, len(scores) - 1, **options))


def metropolis(scores, **options):
    return list(metropolis_search(scripted(scores), 3, len(scores) - 1, **options))


def plain(iterations):
    return [[np.asarray(field).tolist() for field in iteration] for iteration in iterations]


@clause("ANN-1")
def test_search_starts_by_scoring_zero():
    (start,) = annealed_search(lambda theta: theta.sum() - 7, 2, 0)
    assert plain([start]) == [[[0, 0], -7, False, [0, 0], -7, 1]]


@clause("ANN-2")
@given(score_scripts, st.floats(0, 10), seeds)
def test_a_candidate_stays_within_half_a_step_of_the_best(scores, alpha, seed):
    for before, after in itertools.pairwise(search(scores, alpha=alpha, rng=seed)):
        assert abs(after.candidate - before.best_theta).max() <= before.alpha / 2 + 1e-13


@clause("ANN-2")
def test_a_perturbation_takes_one_centred_draw_for_each_coordinate():
    assert search([0, 0], alpha=2, rng=Tape([0, 0.5, 0.75]))[1].candidate.tolist() == [-1, 0, 0.5]


@clause("ANN-3")
@given(score_scripts, seeds)
def test_only_a_strictly_higher_score_is_accepted(scores, seed):
    for before, after in itertools.pairwise(search(scores, rng=seed)):
        assert after.accepted is (after.score > before.best_score)
        assert after.best_theta is (after.candidate if after.accepted else before.best_theta)


@clause("ANN-3")
@given(score_scripts)
def test_best_score_never_falls(scores):
    iterations = search(scores, rng=0)
    assert [it.score for it in iterations] == scores
    assert [it.best_score for it in iterations] == list(itertools.accumulate(scores, max))


@clause("ANN-4")
@given(score_scripts, decays)
def test_step_size_decays_only_on_acceptance(scores, decay):
    accepted = 0
    for iteration in search(scores, alpha=3, decay=decay, rng=0):
        accepted += iteration.accepted
        assert iteration.alpha == pytest.approx(3 * decay**accepted, rel=1e-13, abs=0)


@clause("ANN-5")
@pytest.mark.parametrize("method", [annealed_search, metropolis_search])
def test_by_default_there_are_80_iterations_from_step_1_with_decay_nine_tenths(method):
    iterations = list(method(scripted(range(81)), 1, rng=0))
    assert (len(iterations), iterations[0].alpha, iterations[1].alpha) == (81, 1, 0.9)


@clause("ANN-6", "MET-4")
@pytest.mark.parametrize(("method", "each"), [(simulated_annealing, 4), (metropolis_annealing, 5)])
def test_a_search_runs_810_episodes(method, each):
    tape = Tape([0.5] * 5000)
    method("CartPole-v1", 4, rng=tape)
    assert tape.used == 810 * 4 + 80 * each


@clause("ANN-6", "MET-4")
@pytest.mark.parametrize(
    ("method", "pure", "given_options", "defaults"),
    [
        (simulated_annealing, annealed_search, {"alpha": 2, "decay": 0.5}, {}),
        (simulated_annealing, annealed_search, {}, {"alpha": 1, "decay": 0.9}),
        (
            metropolis_annealing,
            metropolis_search,
            {"alpha": 2, "decay": 0.5, "temperature": 300, "cooling": 0.3},
            {},
        ),
        (metropolis_annealing, metropolis_search, {}, {"temperature": 10, "cooling": 0.95}),
    ],
)
def test_episodes_and_perturbations_share_one_stream(method, pure, given_options, defaults):
    for seed in range(12):
        rng = np.random.default_rng(seed)

        def score(theta, rng=rng):
            return evaluate_policy("CartPole-v1", theta, 2, rng)

        *_, last = pure(score, 4, 15, rng=rng, **given_options, **defaults)
        found = method("CartPole-v1", 4, 15, 2, rng=seed, **given_options)
        assert found.tolist() == last.best_theta.tolist()


@clause("MET-1")
@given(score_scripts, decays, seeds)
def test_at_temperature_zero_metropolis_is_the_annealed_search(scores, decay, seed):
    cold = metropolis(scores, alpha=2, decay=decay, temperature=0, rng=seed)
    assert plain(cold) == plain(search(scores, alpha=2, decay=decay, rng=seed))


@clause("MET-1", "MET-2")
@given(st.floats(0.1, 5), st.floats(0.5, 20), st.floats(0.5, 1), st.integers(0, 3))
def test_a_loss_is_accepted_with_the_boltzmann_chance_as_it_cools(loss, heat, cooling, waits):
    chance = math.exp(-loss / (heat * cooling**waits))
    for u, accepted in [(chance * (1 - 1e-9), True), (chance * (1 + 1e-9), False)]:
        tape = Tape([0.5] * (4 * waits + 3) + [u])
        last = metropolis(
            [1] * (waits + 1) + [1 - loss], temperature=heat, cooling=cooling, rng=tape
        )
        assert last[-1].accepted is accepted


@clause("MET-1")
def test_a_draw_equal_to_the_chance_is_rejected_and_a_huge_gain_does_not_overflow():
    assert not metropolis([10, 0], rng=Tape([0.5] * 3 + [math.exp(-1)]))[1].accepted
    assert metropolis([0, 1e6], rng=0)[1].accepted


@clause("MET-2")
def test_by_default_it_cools_from_10_by_a_twentieth():
    chance = math.exp(-1 / 9.5)
    for u, accepted in [(chance - 1e-9, True), (chance + 1e-9, False)]:
        assert metropolis([1, 1, 0], rng=Tape([0.5] * 7 + [u]))[2].accepted is accepted


@clause("MET-3")
def test_walk_moves_on_from_a_worse_point_but_remembers_the_best():
    step = [0.75] * 3
    walk = metropolis([5, 4, 4.5, 6], rng=Tape([*step, 0, *step, 0.999, *step, 0.999]))
    assert [it.candidate[0] for it in walk] == [0, 0.25, 0.5, 0.75]
    assert [(it.best_theta[0], it.best_score, it.alpha) for it in walk[2:]] == [
        (0, 5, 1),
        (0.75, 6, 0.9),
    ]


@clause("MET-1")
def test_long_run_share_of_time_follows_the_boltzmann_distribution():
    # Two levels of score, each proposed half of the time: a chain on two states.
    rng, n = np.random.default_rng(0), 20_000
    level, time_high = 0.0, 0
    walk = metropolis_search(lambda _: float(rng.random() < 0.5), 1, n, 1, 1, 1, 1, rng)
    for iteration in walk:
        level = iteration.score if iteration.accepted else level
        time_high += level
    # Hoeffding for a chain whose second eigenvalue is 0.32: a false alarm is under 1e-10.
    assert time_high / n == pytest.approx(math.e / (1 + math.e), abs=0.035)


@clause("MET-1")
def test_a_small_gain_in_the_cold_does_not_overflow():
    assert metropolis([0, 0.5], temperature=1e-6, rng=0)[1].accepted


@clause("MET-4")
def test_on_an_environment_the_defaults_are_the_searchs(monkeypatch):
    def steep(theta):
        return 20 * theta.sum()

    monkeypatch.setattr("rlref.core.metropolis.policy_scorer", lambda *_: steep)
    for seed in range(20):
        *_, last = metropolis_search(steep, 4, rng=seed)
        assert (metropolis_annealing("CartPole-v1", 4, rng=seed) == last.best_theta).all()


@pytest.mark.parametrize("method", [search, metropolis])
def test_a_nan_score_is_refused_whenever_it_comes(method):
    with pytest.raises(ValueError, match=r"^score must"):
        method([1, math.nan], rng=0)
