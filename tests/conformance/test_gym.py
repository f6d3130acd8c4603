import re

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import TransformObservation

import rlref
from tests.fakes import edited, summary
from tests.laws import clause
from tests.specimens import ScalarEnv, VectorEnv

NO_SAMPLES = "CART ENV"


def test_cartpole_v1_conforms_in_a_child_process():
    assert rlref.assert_conforms(gym="CartPole-v1", strict=True).samples


def test_the_driver_reaches_high_speeds_every_limit_and_every_planned_fall():
    seen = []

    def note(observation):
        seen.append(observation)
        return observation

    env = TransformObservation(gymnasium.make("CartPole-v1"), note, None)
    notes = "\n".join(rlref.assert_conforms(gym=env, only="CART").notes)
    for side in (1, -1):
        assert ((side * np.array(seen)[:, 1::2]).max(axis=0) > (5.5, 3.2)).all()
    gaps = np.float64(re.search(r"within (\S+) \(cart\) and (\S+) \(pole\)", notes).groups())
    assert (gaps <= (5e-6, 5e-7)).all()
    assert "12 of 12 planned falls" in notes


@clause("ENV-2", "ENV-3")
@pytest.mark.parametrize("mode", [None, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED])
def test_gymnasiums_vector_cartpoles_conform_in_every_autoreset_mode(mode):
    sync = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    env = (
        gymnasium.make_vec("CartPole-v1", 3, **sync)
        if mode
        else gymnasium.make_vec("CartPole-v1", 40)
    )
    result = rlref.assert_conforms(gym=env, strict=True, only=NO_SAMPLES)
    assert {"ENV-2", "ENV-3"} <= {check.clause for check in result.checks}


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_cartpole_v0_is_named_as_a_variant():
    result = rlref.check(gym=lambda: gymnasium.make("CartPole-v0"), only=NO_SAMPLES)
    assert summary(result) == [("fail", "CART-5", "time-limit=200")]


def test_an_unlisted_constant_is_fitted_from_observations():
    env = ScalarEnv(edited(("cartpole", "POLE_MASS = 0.1", "POLE_MASS = 0.15")))
    (finding,) = rlref.check(gym=env, only=NO_SAMPLES).findings
    assert finding.causes[0].advice == "the pole's mass is 0.15, not 0.1"


def test_one_lane_disturbing_the_others_is_not_blamed_on_physics():
    result = rlref.check(gym=VectorEnv(edited("reset-freezes-other-lanes")), only=NO_SAMPLES)
    assert summary(result) == [("fail", "ENV-3", "reset-freezes-other-lanes")]


@clause("ENV-4", "ENV-5")
def test_ignoring_the_seed_and_showing_float64_are_warnings():
    class Unseeded(TransformObservation):
        def reset(self, seed=None):
            return super().reset()

    env = Unseeded(inner := gymnasium.make("CartPole-v1"), lambda _: inner.unwrapped.state, None)
    assert summary(rlref.assert_conforms(gym=env, only="ENV")) == [
        ("warn", "ENV-4", "seed-ignored"),
        ("warn", "ENV-5", "float64-observations"),
    ]


def test_nan_never_passes():
    env = TransformObservation(gymnasium.make("CartPole-v1"), lambda seen: seen * np.nan, None)
    assert rlref.check(gym=env, only=NO_SAMPLES).exit_status == 1


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (lambda action: (np.zeros(4), 1.0, False, {}), "not the 5 values"),
        (lambda action: (np.zeros(3), 1.0, False, False, {}), "shape (3,)"),
        (lambda action: (np.zeros(4), None, False, False, {}), "the reward as None"),
        (lambda action: 1 / 0, "crashed: ZeroDivisionError"),
    ],
)
def test_an_environment_that_talks_nonsense_broke(step, said):
    env = gymnasium.make("CartPole-v1")
    env.step = step
    breakage = rlref.check(gym=env).breakage
    assert said in breakage.what
    assert breakage.last_request == "step(), which was call 2"
