"""No option is dropped in silence, and the caller's own state is left alone."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

import rlref
from tests import styles
from tests.fakes import fake, partial_port


def test_only_refuses_a_name_that_the_port_lacks_and_suggests_its_near_name(tmp_path):
    source = "from rlref import exact_value\ndef discounted_return(rewards, gamma): pass"
    (tmp_path / "port.py").write_text(source)
    with pytest.raises(rlref.UsageError, match=r"of discounted_returns.* has discounted_return\b"):
        rlref.check(python=tmp_path / "port.py", only="exact_value,discounted_returns")


@pytest.mark.parametrize("only", ["COR-1 COR-3", "corridor_step CART", "COR gym"])
def test_each_name_after_only_must_select_something(only):
    with pytest.raises(rlref.UsageError, match=f"no check of {only.split()[1]}"):
        rlref.check(fake("ok"), only=only)


def test_a_family_selects_those_of_its_clauses_that_the_port_has():
    assert len(rlref.assert_conforms(fake("ok"), only="COR").checks) == 2


def test_a_timeout_is_refused_where_it_cannot_apply():
    with pytest.raises(rlref.UsageError, match="timeout"):
        rlref.check(python=partial_port("exact_value"), timeout=5)


def test_a_replay_line_keeps_the_options_that_decide_the_verdict():
    port = partial_port("exact_value", "value-by-linear-solve")
    (finding,) = rlref.check(python=port, strict=True, seed=3, effort=2).findings
    assert finding.replay.endswith("--only COR-5 --strict --seed 3 --effort 2")


def test_the_callers_global_generators_are_left_as_they_were():
    def draws_after(interruption):
        random.seed(5)
        np.random.seed(5)
        interruption()
        return random.random(), np.random.rand()

    port = SimpleNamespace(
        cartpole_reset=lambda: np.random.uniform(-0.05, 0.05, 4),
        standard_normal=lambda: random.gauss(0, 1),
        annealed_search=styles.port("tutorial").annealed_search,
    )
    assert draws_after(lambda: rlref.assert_conforms(python=port)) == draws_after(lambda: None)


def test_a_command_with_an_open_quote_is_wrong_usage():
    with pytest.raises(rlref.UsageError, match="cannot be split"):
        rlref.check("node 'port.mjs")
