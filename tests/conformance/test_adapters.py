"""Each library's convention gets its true verdict as it is, and hides no fault."""

import sys

import gymnasium
import pytest

import rlref
from tests import stand_ins
from tests.fakes import summary

ONLY_TERMINATED = "fail", "CART-5", "last-fall-only-terminated"
ONE_FLAG = "fail", "CART-5", "time-out-reported-as-failure"
CONVENTIONS = [
    (stand_ins.OldGym, "Gym's before 0.26", [ONLY_TERMINATED], True),
    (stand_ins.Homemade, "Gym's before 0.26", [ONE_FLAG], False),
    (stand_ins.VecEnv, "Stable-Baselines3's VecEnv", [ONLY_TERMINATED], True),
    (stand_ins.Tianshou, "Tianshou's", [], True),
    (stand_ins.PufferLib, "PufferLib's", [], True),
    (stand_ins.gymnax, "gymnax's", [], True),
    (stand_ins.DmEnv, "dm_env's", [ONLY_TERMINATED], False),
    (stand_ins.TorchRL, "TorchRL's", [], True),
]


@pytest.fixture(autouse=True)
def array_libraries(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", stand_ins.TORCH)
    monkeypatch.setitem(sys.modules, "cupy", stand_ins.CUPY)


@pytest.mark.parametrize(("make", "convention", "limits", "is_seeded"), CONVENTIONS)
def test_what_an_interface_cannot_show_is_a_choice_and_a_fault_is_a_bug(
    make, convention, limits, is_seeded
):
    result = rlref.check(gym=make(gravity=9.81))
    assert summary(result) == [("fail", "CART-2", "gravity=9.81"), *limits]
    assert [finding.kind for finding in result.findings] == ["bug", *["choice"] * len(limits)]
    assert f"its interface is {convention}" in result.notes
    assert result.not_judged == ()
    assert ("ENV-4" in {check.clause for check in result.checks}) == is_seeded


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (stand_ins.Tensor, lambda tensor: tensor.numbers),
        (stand_ins.CuPyArray, lambda array: array.get()),
    ],
)
def test_arrays_on_a_device_are_read_and_actions_are_given_in_kind(wrap, unwrap):
    class OnADevice(gymnasium.vector.VectorWrapper):
        def reset(self, **options):
            return wrap(self.env.reset(**options)[0]), {}

        def step(self, actions):
            *arrays, info = self.env.step(unwrap(actions))
            return *map(wrap, arrays), info

    env = OnADevice(gymnasium.make_vec("CartPole-v1", 8))
    rlref.assert_conforms(gym=env, strict=True, only="CART,ENV")


def test_an_observation_may_be_the_one_entry_of_a_mapping():
    env = gymnasium.make("CartPole-v1")
    space = gymnasium.spaces.Dict(observation=env.observation_space)
    env = gymnasium.wrappers.TransformObservation(env, lambda seen: {"observation": seen}, space)
    rlref.assert_conforms(gym=env, strict=True, only="CART,ENV")


def test_a_class_that_returns_no_observation_is_told_what_to_add():
    class Silent(stand_ins.Homemade):
        def reset(self):
            super().reset()

    assert "have it return the first observation" in rlref.check(gym=Silent).breakage.what
