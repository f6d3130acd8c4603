"""Environments with deviations of their own: each is measured, named, and then held to exactly."""

import math

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.wrappers import TimeLimit, TransformReward

import rlref
from tests.fakes import edited
from tests.specimens import ScalarEnv, VectorEnv


def lines(result):
    return {f.causes[0].line if f.causes else f.clause for f in result.findings}


def passed(result):
    return {check.clause for check in result.checks if not check.failed}


def cartpole(time_limit=500, **constants):
    env = CartPoleEnv()
    vars(env).update(constants)
    return TimeLimit(env, time_limit) if time_limit else env


class HidesTheEnd(gymnasium.Wrapper):
    def step(self, action):
        seen, reward, terminated, truncated, info = super().step(action)
        if terminated or truncated:
            seen, info = self.reset()
        return seen, reward, terminated, truncated, info


class RestartsAtOnce:
    """As PufferLib's lanes do: no last observation, and no flag for the time limit."""

    def __init__(self, num_envs, flags_the_limit=False, **constants):
        self.num_envs, self.flags_the_limit = num_envs, flags_the_limit
        self.envs = [cartpole(200, **constants) for _ in range(num_envs)]

    def start(self, env, seed=None):
        return env.reset(seed=seed, options={"low": -0.04, "high": 0.04})[0]

    def reset(self, seed=None):
        seeds = [None if seed is None else [seed, i] for i in range(self.num_envs)]
        seeds = [each and int(np.random.default_rng(each).integers(2**31)) for each in seeds]
        return np.array([*map(self.start, self.envs, seeds)]), {}

    def step(self, actions):
        rows = []
        for env, action in zip(self.envs, actions, strict=True):
            seen, reward, fell, is_late, _ = env.step(action)
            if fell or is_late:
                seen, reward = self.start(env), 0.0
            rows.append((seen, reward, fell, is_late and self.flags_the_limit))
        return *map(np.array, zip(*rows, strict=True)), {}


AT_ONCE = {"last-observation-hidden", "time-limit=200", "last-step-pays=0", "start-range=0.04"}


@pytest.mark.parametrize(
    ("options", "more"),
    [
        ({"num_envs": 4}, {"time-out-unflagged"}),
        ({"num_envs": 4, "flags_the_limit": True}, set()),
        (
            {"num_envs": 34, "kinematics_integrator": "semi"},
            {"time-out-unflagged", "semi-implicit-euler"},
        ),
    ],
)
def test_restarts_are_kept_out_of_the_physics(options, more):
    result = rlref.check(gym=RestartsAtOnce(**options))
    assert lines(result) == AT_ONCE | more
    assert passed(result) >= {"CART-2"} | (
        set() if "semi-implicit-euler" in more else {"CART-1", "CART-3"}
    )
    assert result.not_judged == ()


def test_accepted_restarts_hide_no_fault_of_physics():
    accepted = {*AT_ONCE, "time-out-unflagged"}
    assert rlref.assert_conforms(gym=RestartsAtOnce(2), choices=accepted).not_judged == ()
    result = rlref.check(gym=RestartsAtOnce(2, gravity=9.81), choices=accepted)
    assert lines(result) == {"gravity=9.81"}


def at_degrees(degrees):
    return cartpole(theta_threshold_radians=degrees * 2 * math.pi / 360)


@pytest.mark.parametrize(
    ("today", "later", "line"),
    [
        (
            lambda: HidesTheEnd(cartpole()),
            lambda: HidesTheEnd(at_degrees(6)),
            "angle-limit=0.10471975511965977",
        ),
        (lambda: cartpole(200), lambda: cartpole(20), "time-limit=20"),
        (lambda: cartpole(None), lambda: cartpole(3000), "time-limit=3000"),
        (
            lambda: cartpole(theta_threshold_radians=0.20944),
            lambda: at_degrees(36),
            "angle-limit=0.6283185307179586",
        ),
        (
            lambda: ScalarEnv(edited("failing-step-pays-nothing")),
            lambda: TransformReward(cartpole(), lambda _: -7),
            "every-step-pays=-7",
        ),
        (
            lambda: cartpole(force_mag=-10),
            lambda: cartpole(force_mag=-10, x_threshold=2.5),
            "cart-limit=2.5",
        ),
        (
            lambda: VectorEnv(edited("autoreset-pays")),
            lambda: VectorEnv(edited("autoreset-pays", "reset-keeps-the-step-count")),
            "reset-keeps-the-step-count",
        ),
    ],
)
def test_an_accepted_deviation_does_not_excuse_a_later_one(today, later, line, tmp_path):
    known = tmp_path / "known"
    assert rlref.assert_conforms(gym=today, known_failures=known, accept=True).not_judged == ()
    result = rlref.check(gym=later, known_failures=known)
    assert result.exit_status == 1
    assert lines(result) - set(known.read_text("utf-8").split()) == {line}


def test_each_component_may_have_its_own_range_of_starts():
    class Wide(gymnasium.Wrapper):
        def reset(self, **options):
            super().reset(**options)
            self.unwrapped.state *= [10, 10, 2, 5]
            return self.unwrapped.state.astype(np.float32), {}

    assert lines(rlref.check(gym=Wide(cartpole()))) == {"start-range=0.5,0.5,0.1,0.25"}
