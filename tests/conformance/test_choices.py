"""Code with several deviations at once, as people write it: each is named, and nothing else."""

import random
from operator import itemgetter
from types import SimpleNamespace

import numpy as np
import pytest

import rlref
from tests.fakes import edited, partial_port


def named(result):
    """Each finding's kind, by its line."""
    assert result.exit_status == 1, result.breakage
    return {f.causes[0].line if f.causes else f.clause: f.kind for f in result.findings}


def judged(*functions):
    return rlref.check(python=SimpleNamespace(**{each.__name__: each for each in functions}))


def choices(lines):
    return dict.fromkeys(lines.split(), "choice")


def batch_learner(weigh):
    def reinforce_cartpole_update(
        theta, w, observations, actions, rewards, alpha_theta, alpha_w, gamma
    ):
        returns = np.array(rlref.discounted_returns(rewards, gamma))
        gradient = np.zeros((2, 4))
        for seen, action, weight in zip(observations, actions, weigh(returns), strict=True):
            gradient += weight * np.outer(rlref.score_function(theta @ seen, action), seen)
        return theta + alpha_theta * gradient, w

    return reinforce_cartpole_update


BATCH = choices("one-step-an-episode gamma-power-left-out no-baseline")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("weigh", "more"),
    [
        (lambda g: g, {}),
        (lambda g: -g, {"update-negated": "bug"}),
        (lambda g: 0 * g + g.mean(), {"returns-averaged-over-steps": "bug"}),
        (
            lambda g: (g - g.mean()) / (g.std(ddof=1) + 1e-7),
            choices("returns-standardised-n-minus-1=1e-07"),
        ),
    ],
)
def test_a_batch_learner_is_told_from_one_with_a_bug(weigh, more):
    assert named(judged(batch_learner(weigh))) == BATCH | more


def test_accepting_a_batch_learner_does_not_excuse_its_sign():
    port = SimpleNamespace(reinforce_cartpole_update=batch_learner(np.positive))
    assert rlref.check(python=port, choices=BATCH).conforms
    port = SimpleNamespace(reinforce_cartpole_update=batch_learner(np.negative))
    assert named(rlref.check(python=port, choices=BATCH)) == {"update-negated": "bug"}


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        (("returns[t] = g", "returns[t] = g * gamma**t"), "returns-discounted-from-the-start"),
        (
            (
                "returns[t] = g",
                "returns = [*returns[t + 1 :][::-1]]; returns = [0.0] * t + [g, *returns]",
            ),
            "returns-flipped-in-the-loop",
        ),
        (("range(len(rewards) - 1, -1, -1)", "range(len(rewards))"), "returns-of-past-rewards"),
    ],
)
def test_slips_in_the_returns_are_bugs(edit, name):
    port = partial_port("discounted_returns", ("reinforce", *edit))
    assert named(rlref.check(python=port)) == {name: "bug"}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_nan_from_numpy_is_the_same_overflow_as_an_error_from_math():
    def softmax_prob_right(theta):
        return np.exp(theta[1]) / np.exp(theta).sum()

    assert named(judged(softmax_prob_right)) == {"softmax-unshifted": "bug"}


def test_a_floor_does_not_hide_the_order_of_the_baseline():
    port = partial_port(
        "softmax_prob_right reinforce_update", "probability-floored", "baseline-moves-first"
    )
    assert named(rlref.check(python=port)) == {
        "probability-floor=0.05": "choice",
        "baseline-moves-first": "bug",
    }


@pytest.mark.parametrize(
    ("faults", "lines"),
    [
        (
            ["angle-limit-from-short-pi", "time-limit-200", "time-out-reported-as-failure"],
            {"angle-limit=0.20944": "bug"} | choices("time-limit=200 time-out-reported-as-failure"),
        ),
        (
            [
                ("cartpole", "= POLE_MASS * HALF_LENGTH", "= 1.2"),
                ("cartpole", "POLE_MASS * (cos * cos) / TOTAL_MASS", "cos * cos"),
            ],
            {"pole-mass-length=1.2": "bug", "denominator-has-the-total-mass": "bug"},
        ),
        ([("cartpole", "TIME_LIMIT = 500", "TIME_LIMIT = 7321")], choices("time-limit=7321")),
    ],
)
def test_cartpoles_numbers_are_measured(faults, lines):
    assert (
        named(rlref.check(python=partial_port("cartpole_step cartpole_timed_step", *faults)))
        == lines
    )


def test_a_step_that_restarts_itself_is_one_finding_and_leaves_the_physics_judged():
    def restarting(*faults):
        step = edited(*faults).as_module().cartpole_step

        def cartpole_step(state, action):
            after, reward, fell = step(state, action)
            return rlref.cartpole_reset(random) if fell else after, reward, fell

        return SimpleNamespace(cartpole_step=cartpole_step)

    result = rlref.check(python=restarting())
    assert named(result) == choices("last-observation-hidden")
    assert {"CART-1", "CART-2"} <= {check.clause for check in result.checks if not check.failed}
    result = rlref.check(python=restarting("gravity-9-81"), choices="last-observation-hidden")
    assert named(result) == {"gravity=9.81": "bug"}


def test_a_climber_with_gaussian_noise_from_a_global_generator():
    def annealed_search(score, n_params, n_iter=80, alpha=1.0, decay=0.9):
        scored = [(score(np.zeros(n_params)), np.zeros(n_params))]
        for _ in range(n_iter):
            candidate = max(scored, key=itemgetter(0))[1] + alpha * np.random.randn(n_params)
            scored.append((score(candidate), candidate))
        best_score, best_theta = max(scored, key=itemgetter(0))
        yield SimpleNamespace(best_theta=best_theta, best_score=best_score, alpha=alpha)

    assert named(judged(annealed_search)) == choices("noise-gaussian=1 never-decays")


def test_an_alias_is_found_among_four_other_deviations():
    def annealed_search(score, n_params, n_iter=80, alpha=1.0, decay=0.9, rng=None):
        weights, best_score = np.zeros(n_params), -np.inf
        for _ in range(1 + n_iter):
            if (scored := score(weights)) < best_score:
                alpha, weights = 2 * alpha, best_theta.copy()  # noqa: F821
            else:
                alpha, best_theta, best_score = alpha / 2, weights, scored
            weights += rng.random(n_params) * alpha
        yield SimpleNamespace(best_theta=best_theta, best_score=best_score, alpha=alpha)

    bugs = {"best-perturbed-in-place": "bug", "noise-not-centred": "bug"}
    others = choices("ties-accepted start-counts-as-a-gain step-adapts-by=2")
    assert named(judged(annealed_search)) == bugs | others


def test_a_worse_move_that_keeps_only_its_score():
    edit = (
        "metropolis",
        "current = candidate",
        "current = candidate if score > current_score else current",
    )
    assert named(rlref.check(python=partial_port("metropolis_search", edit))) == {
        "worse-move-not-kept": "bug"
    }


def cross_entropy(widen):
    def cross_entropy_search(
        score,
        n_params,
        n_iter=50,
        population=200,
        n_elite=40,
        deviation=1.0,
        extra_deviation=0.5,
        extra_iterations=25.0,
    ):
        last = SimpleNamespace(mean=np.zeros(n_params), deviation=deviation * np.ones(n_params))
        for t in range(n_iter):
            candidates = last.mean + last.deviation * np.random.randn(population, n_params)
            elites = candidates[np.argsort([*map(score, candidates)], kind="heapsort")[-n_elite:]]
            extra = widen * extra_deviation * np.exp(-t / extra_iterations)
            last = SimpleNamespace(mean=elites.mean(axis=0), deviation=elites.std(axis=0) + extra)
        yield last

    return cross_entropy_search


@pytest.mark.parametrize(
    ("widen", "lines"),
    [(0, "no-extra-noise"), (1, "extra-kept-in-the-deviation extra-deviation-fades-exponentially")],
)
def test_the_order_of_ties_hides_no_choice_and_comes_last(widen, lines):
    *others, ties = named(judged(cross_entropy(widen))).items()
    assert dict(others) == choices(lines)
    assert ties[0].startswith("ties-")
