"""Hypothesis tries edges for a check, and neither disturbs the caller nor is swayed by it."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import configuration, given, settings
from hypothesis import strategies as st

import rlref
from rlref.conformance.evidence.functions.generated import generated_cases, hypothesis_cases, shrink
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.subjects.table import OPERATIONS

ORACLE = Oracle(REFERENCE, FLOAT64)
VALUE = OPERATIONS["exact_value"]
RECORD_THE_REQUESTS = """
import types, rlref
def softmax_prob_right(theta):
    print(*theta)
    return rlref.softmax_prob_right(theta)
rlref.check(python=types.SimpleNamespace(softmax_prob_right=softmax_prob_right))
"""


def requests_of(seed):
    asked = []

    def epsilon_greedy_values(epsilon):
        asked.append(epsilon)
        return rlref.epsilon_greedy_values(epsilon)

    port = SimpleNamespace(epsilon_greedy_values=epsilon_greedy_values)
    assert rlref.check(python=port, seed=seed).conforms
    return asked


def test_its_cases_meet_bounds_that_an_even_spread_does_not():
    step, chosen, swept = OPERATIONS["cartpole_observe"], [], []
    for seed in range(5):
        cases, n = (
            generated_cases(step, ORACLE, seed, 4),
            len(hypothesis_cases(step, ORACLE, seed, 4)),
        )
        chosen, swept = chosen + cases[:n], swept + cases[n:]

    def share_at_a_bound(cases):
        speeds = [abs(case.request["state"][1]) / (1 + 2**-30) for case in cases]
        return np.isin(speeds, [4, 30, 200]).mean()

    assert share_at_a_bound(chosen) > max(0.01, 4 * share_at_a_bound(swept))


@settings(max_examples=3)
@given(st.integers(1000, 2000))
def test_a_check_runs_inside_a_property(seed):
    requests_of(seed)


def test_checks_in_threads_ask_what_they_would_alone_and_leave_the_caller_alone():
    def state():
        home = configuration.storage_directory(intent_to_write=False)
        return getattr(home, "path", home), random.getstate(), np.random.get_state()[1].tolist()

    before, seeds = state(), range(100, 104)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(requests_of, seeds))
    assert state() == before
    generated_cases.cache_clear()
    assert together == list(map(requests_of, seeds))


def test_the_cases_depend_on_nothing_that_the_caller_has_loaded_or_set(tmp_path):
    (tmp_path / "constants.py").write_text("NUMBERS = 0.123, 1.75, -1.25, 17.5, 250, 1234\n")
    other_profile = "from hypothesis import settings as s; s.register_profile('ci', max_examples=1)"
    surroundings = {
        "": {"PYTHONHASHSEED": "1"},
        f"import constants; {other_profile}": {"CI": "true", "PYTHONHASHSEED": "2"},
    }
    asked = [
        subprocess.check_output(
            [sys.executable, "-B", "-c", prelude + RECORD_THE_REQUESTS],
            cwd=tmp_path,
            env=os.environ | variables,
        )
        for prelude, variables in surroundings.items()
    ]
    assert asked[0] == asked[1]
    assert [path.name for path in tmp_path.iterdir()] == ["constants.py"]


@pytest.mark.parametrize("error", [KeyError("x"), StopIteration(), KeyboardInterrupt()])
def test_an_error_while_shrinking_comes_straight_back(error):
    offered = []

    def fails(case):
        offered.append(case)
        if len(offered) == 5:
            raise error
        return case.request["p"] > 0.1

    with pytest.raises(type(error)) as raised:
        shrink(VALUE, ORACLE, 0, fails)
    assert (raised.value, len(offered)) == (error, 5)
    assert hypothesis_cases(VALUE, ORACLE, 0, 1)


def workers(parent):
    return [
        child for child in parent.children() if "hypothesis_worker.py" in " ".join(child.cmdline())
    ]


def test_a_check_leaves_no_worker_behind():
    rlref.check(python=SimpleNamespace(exact_value=lambda p: -1.0 - (p > 0.6)), seed=77)
    assert workers(psutil.Process()) == []


@pytest.mark.parametrize("ending", ["pass", "import os; os._exit(0)"])
def test_no_worker_outlives_its_caller(ending):
    # The worker shares its caller's standard error, which therefore ends only when both have.
    command = [sys.executable, "-c", RECORD_THE_REQUESTS + ending]
    done = subprocess.run(command, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
