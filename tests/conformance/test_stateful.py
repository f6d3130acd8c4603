"""A program that keeps its CartPole's state, behind `env_reset` and `env_step`."""

import subprocess
import sys

import pytest

import rlref
from tests.fakes import RLREF, summary

PORT = """
import math, random, sys
random.seed(1)
calls = 0
for line in sys.stdin:
    word, *numbers = line.split()
    if word == "hello":
        reply = ["rlref 1 float64 env_reset env_step"]
    elif word == "seed":
        random.seed(int(numbers[0]))
        reply = ["ok"]
    elif word == "exact_value":
        reply = [-12]
    elif word == "env_reset":
        x, v, a, w = reply = [random.uniform(-0.05, 0.05) for _ in range(4)]
        steps = 0
    else:
        push = ((10 if numbers[0] == "1" else -10) + 0.05 * w * w * math.sin(a)) / 1.1
        spin = (9.8 * math.sin(a) - math.cos(a) * push) / (2 / 3 - math.cos(a) ** 2 / 22)
        pull = push - spin * math.cos(a) / 22
        x, v, a, w = x + 0.02 * v, v + 0.02 * pull, a + 0.02 * w, w + 0.02 * spin
        steps, calls = steps + 1, calls + 1
        reply = [x, v, a, w, 1, abs(x) > 2.4 or abs(a) > math.pi / 15, steps >= 500]
    print(*reply, flush=True)
"""


def port(*edits):
    text = PORT
    for old, new in edits:
        assert text.count(old) == 1
        text = text.replace(old, new)
    return [sys.executable, "-S", "-c", text]


def clauses_of(result):
    return {check.clause for check in result.checks}


def test_a_correct_port_conforms_with_no_seed():
    result = rlref.assert_conforms(port(('"ok"', '"never asked"')), strict=True, require="env_step")
    assert clauses_of(result) >= {"CART-1", "CART-5", "ENV-1", "RAND-1"}
    assert not clauses_of(result) & {"ENV-4", "ENV-5"}
    assert (result.precision, len(result.left_out)) == ("float32", 25)


def test_its_faults_are_named_beside_its_seed_and_its_other_operations():
    edits = (
        ("9.8 *", "9.81 *"),
        ("env_step", "env_step seed exact_value"),
        ("random.seed(int(numbers[0]))", "pass"),
    )
    found = summary(rlref.check(port(*edits)))
    assert ("fail", "CART-2", "gravity=9.81") in found
    assert ("warn", "ENV-4", "seed-ignored") in found
    assert ("fail", "COR-3") in found


def test_a_port_that_dies_is_started_again_and_what_it_showed_is_kept():
    result = rlref.check(port(("9.8 *", "9.81 *"), ("calls + 1", "calls + 1 + 0 / (9000 - calls)")))
    assert "exited with status 1" in result.breakage.what
    assert result.breakage.last_request.startswith("env_step")
    assert "ZeroDivisionError" in result.breakage.log
    assert summary(result)[0] == ("fail", "CART-2", "gravity=9.81")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ((" env_reset env_step", " env_step"), "must be declared together"),
        ((", steps >= 500]", "]"), "truncated is cut short"),
    ],
)
def test_a_port_that_talks_nonsense_broke(edit, said):
    assert said in rlref.check(port(edit)).breakage.what


def test_serve_is_such_a_port_under_its_choices():
    serve = [*RLREF, "serve", "--choice", "time-limit=200"]
    assert summary(rlref.check(serve, only="env_step")) == [("fail", "CART-5", "time-limit=200")]
    asked = subprocess.run(serve, input="env_step 1\nenv_step 2\n", capture_output=True, text=True)
    assert [line.split()[0] for line in asked.stdout.splitlines()] == ["error", "error"]
