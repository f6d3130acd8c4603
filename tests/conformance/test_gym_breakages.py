"""An environment that raises, dies or hangs part way loses nothing else."""

import runpy

import pytest

import rlref
from tests.fakes import summary

SOURCE = """
import os, time
import gymnasium

class Fragile(gymnasium.Wrapper):
    '''Its reward is wrong from the start, and later it breaks.'''

    def __init__(self):
        super().__init__(gymnasium.make("CartPole-v1", sutton_barto_reward=True))
        self.calls = self.steps = 0

    def reset(self, *, seed=None, options=None):
        self.calls, self.steps = self.calls + 1, 0
        if {in_reset}:
            {breaking}
        return self.env.reset(seed=seed)

    def step(self, action):
        self.calls, self.steps = self.calls + 1, self.steps + 1
        if {in_step}:
            {breaking}
        return self.env.step(action)

    def close(self):
        if {in_close}:
            {breaking}
"""
WRONG_REWARD = [("fail", "CART-4", "sutton-barto-reward")]


@pytest.fixture
def fragile(tmp_path):
    def write(breaking, in_reset=False, in_step=False, in_close=False):
        places = {"in_reset": in_reset, "in_step": in_step, "in_close": in_close}
        (tmp_path / "fragile.py").write_text(SOURCE.format(breaking=breaking, **places))
        return tmp_path / "fragile.py"

    return write


def passed(result):
    return {check.clause for check in result.checks if check.status == "pass"}


@pytest.mark.parametrize(
    ("breaking", "said"),
    [("1 / 0", "ZeroDivisionError"), ("os._exit(7)", "status 7"), ("time.sleep(99)", "hung")],
)
def test_findings_are_reported_beside_the_call_that_broke(breaking, said, fragile):
    path = fragile(breaking, in_step="self.calls == 3000")
    result = rlref.check(gym=f"{path}:Fragile", only="CART-2,CART-4,ENV-4", timeout=3)
    assert (result.exit_status, summary(result)) == (3, WRONG_REWARD)
    assert said in result.breakage.what
    assert result.breakage.last_request == "step(), which was call 3000"
    assert passed(result) == {"ENV-4"}  # in a fresh environment
    assert [each.clause for each in result.not_judged] == ["CART-2"]
    assert any(note.endswith("CartPoleEnv") for note in result.notes)


def test_a_factory_is_called_again_but_an_instance_is_given_up(fragile):
    make = runpy.run_path(fragile("1 / 0", in_step="self.steps == 300"))["Fragile"]
    restarted, given_up = rlref.check(gym=make), rlref.check(gym=make())
    assert summary(restarted) == summary(given_up) == WRONG_REWARD
    assert len(restarted.breakages) == len(given_up.breakages) == 1
    assert (passed(restarted), passed(given_up)) == ({"ENV-4", "ENV-7", "ENV-8", "RAND-1"}, set())


@pytest.mark.parametrize(
    ("place", "call"),
    [({"in_reset": "seed == 0"}, "reset(seed=0)"), ({"in_close": True}, "close()")],
)
def test_a_late_death_is_named_and_keeps_the_passes(place, call, fragile):
    result = rlref.check(gym=f"{fragile('os._exit(7)', **place)}:Fragile", only="CART")
    assert result.breakage.last_request.startswith(f"{call}, which was call")
    assert passed(result) == {"CART-1", "CART-2", "CART-3", "CART-5", "CART-6"}


def test_a_death_keeps_the_findings_in_lanes_that_are_not_watched(tmp_path):
    (tmp_path / "wide.py").write_text("""
import os, gymnasium
class Wide(gymnasium.vector.VectorWrapper):
    def __init__(self):
        super().__init__(gymnasium.make_vec("CartPole-v1", 70))
    def step(self, actions):
        seen, rewards, terminated, *rest = self.env.step(actions)
        if terminated.any():
            os._exit(7)
        rewards[1] = 2
        return seen, rewards, terminated, *rest
""")
    result = rlref.check(gym=f"{tmp_path / 'wide.py'}:Wide", only="CART-4")
    assert (result.exit_status, summary(result)) == (3, [("fail", "CART-4")])
