"""Correct environments in other libraries' styles, and faults in buffers and seeds."""

from types import MappingProxyType

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorWrapper
from gymnasium.wrappers.vector import DictInfoToList

import rlref
from rlref.conformance.evidence.environments.driving import scenarios
from rlref.conformance.targets.environments import adapters
from tests.fakes import edited, summary
from tests.laws import clause
from tests.specimens import VectorEnv

NO_SAMPLES = "CART ENV"


def scalar():
    return gymnasium.make("CartPole-v1", disable_env_checker=True)


def sync(mode=AutoresetMode.SAME_STEP, **options):
    return gymnasium.make_vec("CartPole-v1", 2, "sync", {"autoreset_mode": mode, **options})


class WithInfo(VectorWrapper):
    def __init__(self, env, convert):
        super().__init__(env)
        self.convert = convert

    def step(self, actions):
        *shown, info = self.env.step(actions)
        return *shown, self.convert(info)


def as_stable_baselines(infos):
    return tuple({"terminal_observation": info.get("final_obs")} for info in infos)


@pytest.mark.parametrize(
    "make",
    [
        lambda: DictInfoToList(sync()),
        lambda: WithInfo(DictInfoToList(sync()), as_stable_baselines),
        lambda: WithInfo(sync(), MappingProxyType),
    ],
)
def test_any_mapping_or_list_of_infos_is_read(make):
    rlref.assert_conforms(gym=make, strict=True, only=NO_SAMPLES)


def test_a_missing_final_observation_is_one_finding():
    result = rlref.check(gym=WithInfo(sync(), lambda info: {}))
    assert summary(result) == [("fail", "ENV-2", "last-observation-hidden")]
    assert [check.clause for check in result.checks if check.failed] == ["ENV-2"]
    assert result.not_judged == ()


@pytest.mark.parametrize(
    "space",
    [Discrete(2, start=1), Discrete(2, start=-1), MultiDiscrete([2], np.int8, start=[5])],
)
def test_a_scalar_action_has_the_spaces_type_and_start(space):
    class Strict(gymnasium.ActionWrapper):
        action_space = space

        def action(self, action):
            assert space.contains(action) and action.dtype == space.dtype
            return (action - space.start).item()

    rlref.assert_conforms(gym=Strict(scalar()), only="CART-2")


def test_vector_actions_have_the_spaces_type_and_start():
    class Strict(VectorWrapper):
        action_space = MultiDiscrete([2, 2], np.int32, start=[-1, 1])

        def step(self, actions):
            assert self.action_space.contains(actions) and actions.dtype == np.int32
            return self.env.step(actions - self.action_space.start)

    rlref.assert_conforms(gym=Strict(gymnasium.make_vec("CartPole-v1", 2)), only="CART-2")


@pytest.mark.parametrize("metadata", [[{}, {}], None, {"autoreset_mode": AutoresetMode.DISABLED}])
def test_metadata_of_any_form_or_truth_does_no_harm(metadata):
    env = VectorEnv(edited(), num_envs=2)
    env.metadata = metadata
    rlref.assert_conforms(gym=env, strict=True, only=NO_SAMPLES)


@pytest.mark.parametrize(
    ("mode", "anothers"),
    [
        (AutoresetMode.DISABLED, AutoresetMode.NEXT_STEP),
        (AutoresetMode.SAME_STEP, AutoresetMode.DISABLED),
    ],
)
def test_metadata_that_another_environment_wrote_is_not_believed(mode, anothers):
    env = sync(mode)
    env.metadata = {"autoreset_mode": anothers}  # as Gymnasium 1.1.0 leaves it
    rlref.assert_conforms(gym=VectorWrapper(env), strict=True, only=NO_SAMPLES)


def test_metadata_alone_may_say_that_autoreset_is_disabled():
    class Opaque:
        def __init__(self):
            inner = sync(AutoresetMode.DISABLED)
            self.reset, self.step, self.num_envs = inner.reset, inner.step, inner.num_envs
            self.metadata = {"autoreset_mode": AutoresetMode.DISABLED}

    rlref.assert_conforms(gym=Opaque, strict=True, only=NO_SAMPLES)


def test_an_error_of_ours_is_not_blamed_on_the_environment(monkeypatch):
    monkeypatch.setattr(scenarios, "topple", lambda lane, rng: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rlref.check(gym=scalar)


class Pooled(gymnasium.ObservationWrapper):
    def __init__(self, size):
        super().__init__(scalar())
        self.pool, self.calls = np.zeros((size, 4), np.float32), 0

    def observation(self, observation):
        self.calls += 1
        buffer = self.pool[self.calls % len(self.pool)]
        buffer[:] = observation
        return buffer


def with_one_final_buffer():
    buffer = np.zeros((2, 4), np.float32)

    def convert(info):
        for lane in np.flatnonzero(info.get("_final_obs", [])):
            buffer[lane] = info["final_obs"][lane]
        return {"final_obs": buffer}

    return WithInfo(sync(), convert)


@clause("ENV-6")
@pytest.mark.parametrize(
    "make",
    [lambda: Pooled(1), lambda: Pooled(1000), lambda: sync(copy=False), with_one_final_buffer],
)
def test_an_observation_that_changes_later_is_a_warning(make):
    assert summary(rlref.assert_conforms(gym=make, only=NO_SAMPLES)) == [
        ("warn", "ENV-6", "observation-array-reused")
    ]


class Reseeded(gymnasium.Wrapper):
    def __init__(self, rule):
        super().__init__(scalar())
        self.rule = rule

    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=self.rule(seed))


def fresh_seed():
    return int(np.random.default_rng().integers(2**62))


@clause("ENV-4", "ENV-7", "ENV-8")
@pytest.mark.parametrize(
    ("rule", "broken"),
    [
        (lambda seed: seed or None, ("ENV-4", "seed-zero-ignored")),
        (lambda seed: fresh_seed() if seed is None else seed, ("ENV-7", "later-starts-unseeded")),
        (lambda seed: None if seed is None else 42, ("ENV-8", "seeds-give-one-start")),
    ],
)
def test_a_seed_that_does_not_do_its_job_is_a_warning(rule, broken):
    assert summary(rlref.assert_conforms(gym=Reseeded(rule), only="ENV")) == [("warn", *broken)]


@clause("ENV-7")
def test_automatic_resets_that_ignore_the_seed_are_a_warning():
    class UnseededAutoresets(VectorWrapper):
        def step(self, actions):
            self.env.np_random = np.random.default_rng()
            return self.env.step(actions)

    env = UnseededAutoresets(gymnasium.make_vec("CartPole-v1", 2))
    assert summary(rlref.assert_conforms(gym=env, only="ENV")) == [
        ("warn", "ENV-7", "autoresets-unseeded")
    ]


ADAPTER = """
from rlref.conformance.targets.environments.environment import Environment, Stepped


class Simulator(Environment):
    @staticmethod
    def recognises(env):
        return hasattr(env, "push")

    def convention(self):
        return "the simulator's"

    def reset(self, seed):
        seen = self.calls.begin("begin()", lambda: self.env.begin(seed))
        row = [*self.calls.observations(seen, ()).tolist(), 0, 0, 0]
        self.calls.end()
        return [row]

    def step(self, actions):
        seen, *outcome = self.calls.begin("push()", lambda: self.env.push(2 * actions[0] - 1))
        row = [*self.calls.observations(seen, ()).tolist(), *outcome]
        self.calls.end()
        return Stepped([row], {})
"""


class Pushed:
    def __init__(self, **options):
        self.inner = gymnasium.make("CartPole-v1", **options)

    def begin(self, seed):
        return self.inner.reset(seed=seed)[0]

    def push(self, direction):
        return self.inner.step(int(direction > 0))[:4]


def test_a_new_kind_of_environment_is_one_file(tmp_path, monkeypatch):
    assert "has no reset() and step()" in rlref.check(gym=Pushed).breakage.what
    (tmp_path / "simulator.py").write_text(ADAPTER)
    monkeypatch.setattr(adapters, "__path__", [*adapters.__path__, str(tmp_path)])
    rlref.assert_conforms(gym=Pushed, strict=True)
    result = rlref.check(gym=Pushed(max_episode_steps=200), only="CART")
    assert summary(result) == [("fail", "CART-5", "time-limit=200")]
