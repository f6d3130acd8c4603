"""A clause passes only if the drive reached it, and the notes say only what was measured."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorWrapper
from gymnasium.wrappers import TimeLimit

import rlref
from rlref.conformance.subjects.shared import statistics
from tests.fakes import edited, summary
from tests.faults import Copy
from tests.specimens import ScalarEnv, VectorEnv
from tests.variants import FLOAT32_STATE

pytestmark = pytest.mark.filterwarnings("ignore:.*out of date", "ignore:.*already returned term")


def cartpole(time_limit=500, **constants):
    env = CartPoleEnv()
    vars(env).update(constants)
    return TimeLimit(env, time_limit) if time_limit else env


def unsteerable():
    return cartpole(None, force_mag=0.0, x_threshold=1e9)


def undecided(result):
    return {each.clause for each in result.not_judged if each.undecided}


@pytest.mark.parametrize("make", [unsteerable, lambda: SyncVectorEnv([unsteerable] * 2)])
def test_limits_that_were_never_reached_are_undecided(make):
    result = rlref.check(gym=make, only="CART-3,CART-5", require="CART-3,CART-5")
    assert (result.exit_status, undecided(result), result.checks) == (4, {"CART-3", "CART-5"}, ())
    assert not any("inf" in note or "each limit" in note for note in result.notes)


def test_skipping_the_physics_does_not_excuse_what_it_hides(tmp_path):
    (tmp_path / "known").write_text("skip CART-2")
    result = rlref.check(gym=unsteerable, known_failures=tmp_path / "known")
    assert result.exit_status == 4
    assert undecided(result) >= {"CART-3", "CART-4", "CART-5", "ENV-1", "ENV-2"}


def test_starts_after_episodes_that_never_end_are_not_sampled():
    endless = cartpole(None, x_threshold=np.inf, theta_threshold_radians=np.inf)
    result = rlref.check(gym=endless, only="RAND-1,ENV-2,ENV-7")
    assert undecided(result) == {"RAND-1", "ENV-2", "ENV-7"}


@pytest.mark.parametrize("num_envs", [None, 3])
def test_a_time_limit_of_200_leaves_everything_else_judged(num_envs):
    result = rlref.assert_conforms(gym="CartPole-v0", num_envs=num_envs, choices="time-limit=200")
    assert result.not_judged == ()


def test_a_time_limit_of_200_does_not_hide_a_fault_at_high_speed():
    env = ScalarEnv(edited("time-limit-200", "cart-speed-clipped"))
    assert {f.clause for f in rlref.check(gym=env, only="CART").findings} == {"CART-2", "CART-5"}


def test_what_a_known_short_time_limit_hides_is_not_judged_but_leaves_a_verdict():
    result = rlref.assert_conforms(gym=cartpole(50), only="CART", choices="time-limit=50")
    assert "CART-3" in {each.clause for each in result.not_judged}
    assert rlref.check(gym=cartpole(50), only="CART-3,CART-4").verdict == "undecided"


@pytest.mark.parametrize(
    "constants", [{"gravity": 9.81}, {"masspole": 0.15}, {"kinematics_integrator": "semi"}]
)
def test_other_physics_still_has_its_limits_judged(constants):
    others = "CART-3,CART-4,CART-5,ENV"
    assert rlref.assert_conforms(gym=cartpole(**constants), only=others).not_judged == ()
    wrong_limit = cartpole(**constants, theta_threshold_radians=0.20945)
    assert rlref.check(gym=wrong_limit, only="CART-3").exit_status == 1


CORRECT = {
    "scalar": lambda: gymnasium.make("CartPole-v1"),
    "float32 state": lambda: ScalarEnv(Copy(FLOAT32_STATE)),
    "one lane": lambda: gymnasium.make_vec("CartPole-v1", 1),
    "two lanes": lambda: VectorEnv(edited(), AutoresetMode.SAME_STEP, 2),
    "33 lanes": lambda: gymnasium.make_vec("CartPole-v1", 33),
}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(CORRECT, 1)))
def test_a_correct_environment_is_never_undecided(seed, name):
    result = rlref.assert_conforms(gym=CORRECT[name], seed=seed, strict=True)
    assert result.not_judged == ()
    tests = next(check.cases for check in result.checks if check.clause == "RAND-1")
    assert tests <= statistics.MOST_TESTS


class OneBadLane(VectorWrapper):
    """Lane 1 of 70 is not among those that are watched."""

    def __init__(self, bend, num_envs=70):
        super().__init__(gymnasium.make_vec("CartPole-v1", num_envs))
        self.bend = bend

    def step(self, actions):
        return self.bend(self.env, *self.env.step(actions))


def pays_less_for_a_fall(env, seen, rewards, terminated, truncated, info):
    rewards[1] -= terminated[1]
    return seen, rewards, terminated, truncated, info


def has_friction(env, seen, *rest):
    if env.steps[1]:
        env.state[1, 1] *= 0.9999
    return env.state.T.astype(np.float32), *rest


def hides_a_fall_on_step_500(env, seen, rewards, terminated, truncated, info):
    terminated[1] &= ~truncated[1]
    return seen, rewards, terminated, truncated, info


def with_limit(name, value):
    def bend(env, *shown):
        limits = np.broadcast_to(getattr(env, name), env.num_envs).copy()
        limits[1] = value
        setattr(env, name, limits)
        return shown

    return bend


@pytest.mark.parametrize(
    ("bend", "num_envs", "broken"),
    [
        (pays_less_for_a_fall, 70, "CART-4"),
        (has_friction, 70, "CART-2"),
        (hides_a_fall_on_step_500, 70, "CART-5"),
        (with_limit("theta_threshold_radians", 0.2095), 70, "CART-3"),
        (with_limit("x_threshold", 2.401), 8, "CART-3"),
    ],
)
def test_a_slight_fault_in_one_lane_is_found_and_the_lane_is_named(bend, num_envs, broken):
    (finding,) = rlref.check(gym=OneBadLane(bend, num_envs), only="CART ENV").findings
    assert (finding.clause, finding.example.inputs["lane"]) == (broken, "1")


@pytest.mark.parametrize("start", [lambda state: state[:, 1] / 2, lambda state: state[:, 3]])
def test_one_lane_with_narrow_starts_or_anothers_is_found(start):
    class BadStarts(VectorWrapper):
        def reset(self, **options):
            self.env.reset(**options)
            self.env.state[:, 1] = start(self.env.state)
            return self.env.state.T.astype(np.float32), {}

    result = rlref.check(gym=BadStarts(gymnasium.make_vec("CartPole-v1", 70)), only="RAND-1")
    assert summary(result) == [("fail", "RAND-1")]
