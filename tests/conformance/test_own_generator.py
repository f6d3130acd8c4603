"""Ports that draw from a generator of their own are judged as sharply as taped ones."""

import random
import threading
from functools import partial
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import rlref
from rlref.conformance.evidence.from_functions import own_generator
from rlref.conformance.evidence.own_generator.lent_cases import lent_cases
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import PRECISIONS
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.subjects.table import OPERATIONS
from tests import styles
from tests.fakes import summary
from tests.styles import PRIVATE, STYLES


def judge(style, operation, *edits, **options):
    function = getattr(styles.port(style, *edits), operation)
    return rlref.check(python=SimpleNamespace(**{operation: function}), **options)


def failed(result):
    return {check.clause for check in result.checks if check.status == "fail"}


def unjudged(result):
    return {each.clause for each in result.not_judged}


@pytest.mark.parametrize("style", STYLES)
def test_correct_code_conforms_in_every_clause_that_is_about_more_than_a_draw(style, tmp_path):
    (tmp_path / "port.py").write_text(styles.source(style), "utf-8")
    result = rlref.assert_conforms(python=tmp_path / "port.py", strict=True)
    assert unjudged(result) <= {"CEM-1"}
    offered = OPERATIONS.keys() - result.left_out
    clauses = {clause for name in offered for clause in OPERATIONS[name].clauses}
    assert {check.clause for check in result.checks} | unjudged(result) >= clauses


def test_a_generator_that_cannot_be_watched_leaves_whole_runs_on_cartpole_unjudged():
    result = rlref.assert_conforms(python=styles.port("by_hand", PRIVATE), strict=True)
    assert unjudged(result) == {"POL-2", "MET-4", "CEM-6", "PG-3"}
    assert unjudged(result).isdisjoint(check.clause for check in result.checks)


@pytest.mark.parametrize(("option", "status"), [("only", 4), ("require", 1)])
def test_a_clause_that_was_asked_for_and_cannot_be_shown_does_not_pass(option, status):
    assert judge("by_hand", "evaluate_policy", PRIVATE, **{option: "POL-2"}).exit_status == status


@pytest.mark.parametrize(
    ("operation", "old", "new", "clause"),
    [
        ("cross_entropy_search", "-each[0]", "each[0]", "CEM-3"),
        ("cross_entropy_search", "in column) / n_elite)", "in column) / (n_elite + 1))", "CEM-4"),
        ("cross_entropy_search", "* _normal()", "* _normal() * 0.9", "RAND-2"),
        ("cross_entropy_search", "max(1 - t / extra_iterations, 0)", "1", "CEM-5"),
        ("metropolis_search", "if found > top:", "if found >= top:", "MET-3"),
        ("metropolis_search", "weight in here]", "weight in best]", "MET-1"),
        ("metropolis_search", "gain / temperature", "gain * temperature", "RAND-2"),
        ("metropolis_search", "found - now", "found - top", "MET-1"),
        ("metropolis_search", "temperature *= cooling", "pass", "MET-2"),
        ("metropolis_search", "*= cooling", "*= cooling**2", "RAND-2"),
        ("evaluate_policy", "len(steps) < 500", "len(steps) < 200", "POL-2"),
        ("evaluate_policy", "abs(x) <= 2.4 and ", "", "RAND-3"),
        ("corridor_rollout", "len(actions) < max_steps", "len(actions) <= max_steps", "REIN-2"),
        ("reinforce_corridor", "t - len(actions) - w", "t + 1 - len(actions) - w", "REIN-6"),
        ("reinforce_corridor", "w += (alpha_w or 0) *", "w += (alpha_w or 0) * 1.001 *", "REIN-6"),
    ],
)
def test_what_follows_from_a_ports_own_answers_is_checked(operation, old, new, clause):
    assert clause in failed(judge("by_hand", operation, PRIVATE, (old, new)))


@pytest.mark.parametrize(
    ("style", "operation", "edits"),
    [
        ("by_hand", "evaluate_policy", [PRIVATE, ("len(steps) < 500 and ", "")]),
        ("by_hand", "metropolis_annealing", [("len(steps) < 500 and ", "")]),
        (
            "tutorial",
            "simulated_annealing",
            [(" or truncated\n        totals.append(t", "\n        totals.append(t")],
        ),
    ],
)
def test_a_run_with_no_time_limit_fails_and_does_not_hang(style, operation, edits, tmp_path):
    (tmp_path / "port.py").write_text(styles.source(style, *edits), "utf-8")
    assert rlref.check(python=tmp_path / "port.py", only=operation).exit_status == 1


def test_code_that_numba_compiles_is_judged_unwatched(tmp_path):
    compiled = "import numba, numpy\n@numba.njit\ndef _uniform(): return numpy.random.random()\n"
    edit = "def _uniform():\n    return random.random()\n", compiled
    (tmp_path / "port.py").write_text(styles.source("by_hand", edit), "utf-8")
    assert rlref.check(python=tmp_path / "port.py", only="metropolis_search").conforms


def test_a_skipped_clause_does_not_spare_the_other_clauses_their_samples(tmp_path):
    (tmp_path / "known").write_text("skip MET-3")
    edits = PRIVATE, ("best_score=top", "best_score=now"), ("gain / temperature", "gain / 9")
    result = judge("by_hand", "metropolis_search", *edits, known_failures=tmp_path / "known")
    assert failed(result) == {"RAND-2"}


def test_choosing_a_clause_chooses_the_sample_that_stands_in_for_it():
    edits = PRIVATE, ("gain / temperature", "gain * temperature")
    result = judge("by_hand", "metropolis_search", *edits, only="MET-1")
    assert (result.exit_status, unjudged(result)) == (1, {"MET-1"})


@pytest.mark.parametrize(
    ("style", "operation", "old", "new", "found"),
    [
        ("tutorial", "simulated_annealing", ") > top:", ") >= top:", ("ANN-3", "ties-accepted")),
        (
            "tutorial",
            "simulated_annealing",
            "0.5) * alpha",
            "0.5) * alpha * 1.001",
            ("ANN-2", "noise-width=1.001"),
        ),
        (
            "tutorial",
            "cross_entropy_method",
            "argsort(-scores",
            "argsort(scores",
            ("CEM-3", "worst-kept"),
        ),
        ("tutorial", "reinforce_cartpole", " * gamma**t", "", ("PG-2", "gamma-power-left-out")),
        ("by_hand", "evaluate_policy", "9.8 *", "9.81 *", ("CART-2", "gravity=9.81")),
        ("by_hand", "metropolis_annealing", "temperature *= cooling", "pass", ("MET-4",)),
        (
            "by_hand",
            "reinforce_cartpole",
            "len(steps) < 500",
            "len(steps) < 499",
            ("PG-3", "learner-episode-cap=499", "time-limit=499"),
        ),
        (
            "generator_methods",
            "cross_entropy_search",
            "std(axis=0)",
            "std(axis=0) + 1e-9",
            ("CEM-4", "deviation-padding=1e-09"),
        ),
    ],
)
def test_python_code_is_lent_the_references_draws(style, operation, old, new, found):
    assert summary(judge(style, operation, (old, new)))[0] == ("fail", *found)


UNSEEN_NOISE = "np.random.rand(n_params)", "np.random.randint(2**30, size=n_params) / 2**30"
UNSEEN_ACTIONS = (
    "np.random.choice(2, p=_softmax(theta @ obs))",
    "int(np.random.randint(2**30) / 2**30 < _softmax(theta @ obs)[1])",
)


@pytest.mark.parametrize(
    ("operation", "unseen", "old", "new"),
    [
        ("simulated_annealing", UNSEEN_NOISE, ") > top:", ") >= top:"),
        ("simulated_annealing", UNSEEN_NOISE, "np.mean(totals)", "np.median(totals)"),
        (
            "simulated_annealing",
            UNSEEN_NOISE,
            "obs, _ = env.reset()\n        total",
            "obs, _ = env.reset(seed=len(totals))\n        total",
        ),
        ("reinforce_cartpole", UNSEEN_ACTIONS, "returns = [0.0]", "returns = [w * truncated]"),
        (
            "reinforce_cartpole",
            UNSEEN_ACTIONS,
            "append((obs, action))",
            "append((obs.clip(-5, 5), action))",
        ),
    ],
)
def test_steps_in_gymnasium_are_judged_even_when_the_draws_are_unseen(operation, unseen, old, new):
    result = judge("tutorial", operation, unseen, (old, new), only=OPERATIONS[operation].clauses)
    assert "scripted" in result.findings[0].example.inputs


def test_watched_steps_show_all_of_a_learners_run():
    result = judge("tutorial", "reinforce_cartpole", UNSEEN_ACTIONS)
    assert (result.conforms, unjudged(result)) == (True, set())


@pytest.mark.parametrize(
    ("setup", "draw"),
    [
        ("", "np.random.uniform(-0.5, 0.5, n)"),
        ("", "0.5 - np.random.random(n)"),
        ("", "np.random.default_rng().random(n) - 0.5"),
        ("", "np.random.Generator(np.random.Philox()).uniform(size=n) - 0.5"),
        ("rng = np.random.default_rng(7)", "rng.random(n) - 0.5"),
        ("rng = np.random.RandomState(7)", "rng.rand(n) - 0.5"),
        ("rng = random.Random(7)", "np.array([rng.uniform(-0.5, 0.5) for _ in range(n)])"),
        ("from random import random as u", "np.array([u() - 0.5 for _ in range(n)])"),
        ("", "np.floor(np.random.rand(n) * 2**15) / 2**15 - 0.5"),
    ],
)
def test_every_usual_source_of_draws_is_watched(setup, draw):
    def result(factor):
        noise = f"import random\n{setup}\n\n\ndef _noise(n):\n    return {factor} * ({draw})\n\n\n"
        edits = (
            ("(np.random.rand(n_params) - 0.5)", "_noise(n_params)"),
            ("def annealed_search", f"{noise}def annealed_search"),
        )
        return judge("tutorial", "annealed_search", *edits)

    assert result(1).conforms
    assert "lent" in result(0.9999).findings[0].example.inputs


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.rand(n_params)[::-1]",
        "(np.random.rand(n_params) + np.random.rand(n_params)) % 1",
        "np.random.default_rng().random(n_params, dtype=np.float32)",
        "np.random.beta(1, 1, n_params)",
    ],
)
def test_draws_that_cannot_be_followed_are_never_blamed(draw):
    assert judge("tutorial", "annealed_search", ("np.random.rand(n_params)", draw)).conforms


@pytest.mark.parametrize(
    ("style", "operation", "old", "new"),
    [
        (
            "by_hand",
            "metropolis_search",
            "temperature *= cooling",
            "temperature *= cooling if here is candidate else 1",
        ),
        ("by_hand", "metropolis_annealing", "gain = found - now", "gain = found - score(here)"),
        ("by_hand", "metropolis_annealing", "top = now = score(here)", "top = now = -math.inf"),
        (
            "by_hand",
            "metropolis_annealing",
            "temperature *= cooling",
            "temperature *= cooling\n        if top >= 495: break",
        ),
        ("tutorial", "simulated_annealing", "theta, n_eval_episodes)", "theta, 4)"),
        ("tutorial", "cross_entropy_method", "theta, 1) for", "theta, 2) for"),
    ],
)
def test_a_fault_that_changes_how_many_draws_are_taken_is_caught(style, operation, old, new):
    assert failed(judge(style, operation, (old, new))) & {*OPERATIONS[operation].clauses}


@pytest.mark.parametrize("shape", ["(n_iter + 1, 4, n)", "(n, n_iter + 1, 4)"])
def test_starts_that_are_drawn_at_once_may_be_shared_out_in_any_order(shape):
    def simulated_annealing(env_name, n_params, n_iter, n_eval_episodes, alpha, decay):
        n = n_eval_episodes
        noise = np.random.rand(n_iter * 4)
        if shape.startswith("(n,"):
            starts = np.random.rand(n, n_iter + 1, 4).transpose(1, 0, 2)
        else:
            starts = np.random.rand(n_iter + 1, 4, n).transpose(0, 2, 1)
        scores = (
            partial(rlref.evaluate_policy, env_name, n_episodes=n, rng=s.ravel()) for s in starts
        )
        *_, last = rlref.annealed_search(
            lambda theta: next(scores)(theta), 4, n_iter, alpha, decay, noise
        )
        return last.best_theta

    result = rlref.assert_conforms(
        python=SimpleNamespace(simulated_annealing=simulated_annealing), only="simulated_annealing"
    )
    assert unjudged(result) == ({"ANN-6"} if shape.startswith("(n,") else set())


def test_normal_starts_are_caught_though_no_loan_is_followed():
    normal = "0.1 * _uniform() - 0.05", "random.gauss(0, 0.1 / 12**0.5)"
    assert failed(judge("by_hand", "evaluate_policy", normal)) >= {"POL-2"}


@pytest.mark.parametrize(
    ("operation", "edits"),
    [
        (
            "metropolis_annealing",
            [
                (
                    "    for _ in range(n_iter):",
                    "    for slack in np.random.exponential(size=n_iter):",
                ),
                ("_uniform() < math.exp(gain / temperature)", "-gain <= temperature * slack"),
            ],
        ),
        (
            "reinforce_cartpole",
            [
                (
                    "_uniform() < _chance_of_right(2 * _dot(row, seen))",
                    "np.argmax((0, 2 * _dot(row, seen)) + np.random.gumbel(size=2))",
                )
            ],
        ),
    ],
)
def test_other_samplers_are_followed_too(operation, edits):
    result = judge("by_hand", operation, ("import struct", "import struct, numpy as np"), *edits)
    assert (result.conforms, result.not_judged) == (True, ())


@pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)
def test_every_operation_has_enough_plain_cases_to_show_a_loan_followed(precision):
    lendings = {each: own_generator(each, REFERENCE).lending for each in OPERATIONS.values()}
    oracle = Oracle(REFERENCE, precision)
    counts = [len(lent_cases(each, oracle, way).plain) for each, way in lendings.items() if way]
    assert counts == [10] * 10


def test_watching_leaves_a_generator_with_a_memory_in_working_order():
    polar = """
def _pairs():
    while True:
        a, b = 2 * _uniform() - 1, 2 * _uniform() - 1
        if 0 < (r := a * a + b * b) < 1:
            yield from (each * math.sqrt(-2 * math.log(r) / r) for each in (a, b))


_normal = _pairs().__next__


def _dot("""
    assert judge("by_hand", "cross_entropy_search", ("\ndef _dot(", polar)).conforms


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_gymnasiums_vector_cartpole_is_lent_its_starts(mode):
    def evaluate_policy(env_name, theta, n_episodes):
        lanes = gymnasium.make_vec(env_name, n_episodes, mode)
        seen, total, running = lanes.reset()[0], 0, np.ones(n_episodes, bool)
        while running.any():
            seen, rewards, *ends, _ = lanes.step((seen @ theta > 0).astype(int))
            total, running = total + float(rewards @ running), running & ~np.logical_or(*ends)
        return total / n_episodes

    result = rlref.assert_conforms(
        python=SimpleNamespace(evaluate_policy=evaluate_policy), only="POL-2"
    )
    assert result.not_judged == ()


def test_a_taped_port_may_ask_for_a_dtype():
    def cartpole_reset(rng):
        return [-0.05 + 0.1 * rng.random(dtype=np.dtype("float32")) for _ in range(4)]

    port = SimpleNamespace(cartpole_reset=cartpole_reset, RLREF_PRECISION="float32")
    assert [check.clause for check in rlref.assert_conforms(python=port).checks] == ["CART-6"]


def test_a_function_that_ignores_its_rng_fails():
    port = SimpleNamespace(cartpole_reset=lambda rng: np.random.uniform(-0.05, 0.05, 4))
    assert summary(rlref.check(python=port)) == [("fail", "CART-6", "unsteady-answers")]


@pytest.mark.parametrize(
    ("operation", "old", "new"),
    [
        (
            "metropolis_annealing",
            "_uniform() < math.exp(",
            "random.getrandbits(40) / 2**40 < math.exp(",
        ),
        (
            "reinforce_corridor",
            "    return actions, [-1]",
            "    cell == 3 or _uniform()\n    return actions, [-1]",
        ),
    ],
    ids=["losses decided by another sampler", "a spare draw at the cap"],
)
def test_a_loan_that_is_followed_only_in_some_runs_blames_nobody(operation, old, new):
    assert judge("by_hand", operation, (old, new)).conforms


def test_other_threads_are_not_watched_and_nothing_stays_patched():
    def real_things():
        cartpole = gymnasium.envs.classic_control.CartPoleEnv
        return (
            random.random,
            random.Random.gauss,
            np.random.rand,
            np.random.Generator,
            cartpole.step,
        )

    def annealed_search(score, n_params, n_iter, alpha, decay):
        thread = threading.Thread(target=lambda: elsewhere.append(random.Random(1).random()))
        thread.start()
        thread.join()
        return correct.annealed_search(score, n_params, n_iter, alpha, decay)

    elsewhere, correct, before = [], styles.port("tutorial"), real_things()
    rlref.assert_conforms(python=SimpleNamespace(annealed_search=annealed_search))
    assert (set(elsewhere), real_things()) == ({random.Random(1).random()}, before)
