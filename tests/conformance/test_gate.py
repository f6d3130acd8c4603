import json
import os
import subprocess
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import rlref
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.targets.functions.serve import reference_port
from tests.fakes import RLREF, fake, partial_port, summary
from tests.laws import clause

VALUE = "corridor_step exact_value epsilon_greedy_values"


@clause("RAND-1", "RAND-2", "RAND-3")
def test_the_reference_conforms_to_every_clause_that_the_protocol_can_show():
    result = rlref.assert_conforms([*RLREF, "serve"], strict=True, require="all")
    of_python = {"ENV-3", "ENV-5", "ENV-6", "NUM-1"}  # lanes, arrays and their types
    assert {check.clause for check in result.checks} == clauses().keys() - of_python
    assert min(check.cases for check in result.checks) > 0
    assert min(sample.detectable_gap for sample in result.samples) < 0.05


def test_a_python_file_is_judged_on_what_it_has_and_may_print(tmp_path):
    source = "import rlref\nprint('hi')\ndef exact_value(x): print(x); return rlref.exact_value(x)"
    (tmp_path / "my port.py").write_text(source)
    result = rlref.assert_conforms(python=tmp_path / "my port.py")
    assert {check.operation for check in result.checks} == {"exact_value"}
    assert len(result.left_out) == 24


def test_finding_no_function_is_wrong_usage():
    with pytest.raises(rlref.UsageError, match="no function with an operation's name"):
        rlref.check(python="json")


def test_a_python_ports_own_defaults_are_judged():
    def reinforce_corridor(n, alpha, alpha_w=None, init_p_right=0.05, rng=None, max_steps=999):
        return rlref.reinforce_corridor(n, alpha, alpha_w, init_p_right, rng, max_steps)

    (finding,) = rlref.check(python=SimpleNamespace(reinforce_corridor=reinforce_corridor)).findings
    assert "the default of max_steps is 999; it must be 1000" in finding.example.actual


def test_the_tape_passes_through_default_rng_and_gymnasium():
    def cartpole_reset(generator):
        env = gymnasium.make("CartPole-v1").unwrapped
        env.np_random = np.random.default_rng(generator)
        env.reset()
        return env.state

    result = rlref.assert_conforms(python=SimpleNamespace(cartpole_reset=cartpole_reset))
    assert [check.clause for check in result.checks] == ["CART-6"]


@pytest.mark.parametrize(("top", "found"), [(0.05, []), (0.0495, [("fail", "RAND-1")])])
def test_a_function_with_no_rng_is_judged_by_its_distribution(top, found):
    port = SimpleNamespace(cartpole_reset=lambda: np.random.uniform(-0.05, top, 4))
    assert [each[:2] for each in summary(rlref.check(python=port))] == found


def test_a_should_clause_warns_unless_strict():
    port = partial_port(VALUE, "value-by-linear-solve")
    lenient, strict = rlref.check(python=port), rlref.check(python=port, strict=True)
    assert (lenient.exit_status, summary(lenient)[0][:2]) == (0, ("warn", "COR-5"))
    assert (strict.exit_status, summary(strict)[0][:2]) == (1, ("fail", "COR-5"))


@pytest.mark.parametrize(
    ("only", "checked"),
    [
        ("COR-3", {"COR-3"}),
        ("cor-1, COR-7", {"COR-1", "COR-7"}),
        (["corridor_step"], {"COR-1", "COR-2"}),
    ],
)
def test_only_selects_by_clause_or_operation(only, checked):
    assert {c.clause for c in rlref.check(python=reference_port(), only=only).checks} == checked


@pytest.mark.parametrize(
    ("only", "said"), [("CART-2", "selects nothing"), ("exact_vlue", "did you mean exact_value")]
)
def test_selecting_nothing_is_wrong_usage(only, said):
    with pytest.raises(rlref.UsageError, match=said):
        rlref.check(python=partial_port(VALUE), only=only)


@pytest.mark.parametrize(
    ("required", "status"),
    [("corridor_step", 0), ("COR-1", 0), ("exact_value", 1), ("COR", 1), ("all", 1)],
)
def test_require_makes_an_omission_fail(required, status):
    assert rlref.check(fake("ok"), require=required).exit_status == status


def test_the_assertion_carries_the_report():
    with pytest.raises(AssertionError, match="BUG     COR-2"):
        rlref.assert_conforms(python=partial_port(VALUE, "goal-pays-nothing"))


def test_a_run_is_the_same_in_every_process_leaves_no_files_and_replays(tmp_path):
    source = "import rlref\ndef exact_value(p): return rlref.exact_value(p) + (0.61 < p < 0.66)"
    (tmp_path / "port.py").write_text(source)
    here = rlref.check(python=tmp_path / "port.py", seed=5)
    options = here.findings[0].replay.split()[1:]
    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    there = subprocess.run(
        [*RLREF, *options, "--json", "-"], capture_output=True, cwd=tmp_path, env=quiet
    )
    (finding,) = json.loads(there.stdout)["findings"]
    assert finding["example"]["request"] == here.findings[0].example.request
    assert finding["explained"][0]["failed"] == here.findings[0].explained[0].failed
    assert {path.name for path in tmp_path.iterdir()} <= {"port.py", "__pycache__"}


def test_seed_and_effort_search_further():
    def asked(**options):
        seen = set()
        port = SimpleNamespace(exact_value=lambda p: seen.add(p) or rlref.exact_value(p))
        rlref.check(python=port, **options)
        return seen

    assert len(asked(seed=1) - asked()) > 100
    assert len(asked(effort=3)) > 2 * len(asked())
