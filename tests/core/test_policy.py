import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import TransformReward
from hypothesis import given
from hypothesis import strategies as st

from rlref import CORRIDOR_ID, Tape, corridor_step, evaluate_policy, linear_policy
from tests.laws import STEADY, actions, clause, seeds, weights


class Recorded(gymnasium.Env):
    """Two steps long, with actions numbered from 5, and paying the action."""

    observation_space = gymnasium.spaces.Box(-1, 1, (2,))
    action_space = gymnasium.spaces.Discrete(2, start=5)

    def __init__(self, log):
        self.log = log

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.log(seed)
        return np.float32([1, -1]), {}

    def step(self, action):
        return np.float32([-1, 1]), float(action), False, False, {}

    def close(self):
        self.log("closed")


@clause("POL-1")
@pytest.mark.parametrize(
    ("theta", "action"), [((0, 0), 0), ((2, -1), 0), ((1e-300, 0), 1), ((-1, 1), 1), ((1, -1), 0)]
)
def test_policy_pushes_right_only_above_zero(theta, action):
    assert linear_policy(theta, (1, 2)) == action


@clause("POL-1")
def test_dot_product_is_summed_left_to_right():
    assert linear_policy((1, 1e17, -1e17), (1, 1, 1)) == 0
    assert linear_policy((1e17, -1e17, 1), (1, 1, 1)) == 1


@clause("POL-2")
@given(seeds, weights, st.integers(1, 3))
def test_score_is_the_mean_reward_of_gymnasiums_episodes(seed, theta, n_episodes):
    env, total = gymnasium.make("CartPole-v1"), 0
    env.np_random = np.random.default_rng(seed)
    for _ in range(n_episodes):
        observation, ends = env.reset()[0], [False]
        while not any(ends):
            observation, reward, *ends, _ = env.step(linear_policy(theta, observation))
            total += reward
    assert evaluate_policy("CartPole-v1", theta, n_episodes, seed) == total / n_episodes


@clause("POL-2")
def test_a_steady_policy_scores_500_over_ten_episodes_of_four_draws():
    tape = Tape(np.random.default_rng(0).random(41))
    assert evaluate_policy("CartPole-v1", STEADY, rng=tape) == 500
    assert tape.used == 40


def test_another_environment_is_seeded_by_one_draw_an_episode_and_closed():
    log = []
    gymnasium.register(
        "Recorded-v0", lambda: Recorded(log.append), max_episode_steps=2, disable_env_checker=True
    )
    assert evaluate_policy("Recorded-v0", (1, 0), 2, Tape([0.5, 0.25])) == 6 + 5
    assert log == [2**31, 2**30, "closed"]


def test_another_environment_keeps_its_own_time_limit():
    with pytest.warns(DeprecationWarning, match="out of date"):
        assert evaluate_policy("CartPole-v0", STEADY, 2, 0) == 200
    assert evaluate_policy(CORRIDOR_ID, [1], 1, 0) == -1000


@pytest.mark.filterwarnings("error")
def test_corridor_passes_check_env():
    env = gymnasium.make(CORRIDOR_ID).unwrapped
    check_env(env)
    assert env.observation_space == gymnasium.spaces.Box(0, 1, (1,))


@clause("COR-1")
@given(st.lists(actions, max_size=20))
def test_corridor_environment_follows_the_step_and_hides_the_state(moves):
    env, s = gymnasium.make(CORRIDOR_ID), 0
    first, info = env.reset()
    assert (first.tolist(), info) == ([1], {"state": 0})
    for a in moves:
        s, reward, done = corridor_step(s, a)
        observation, *rest = env.step(a)
        assert (observation.tolist(), *rest) == ([1], reward, done, False, {"state": s})
        if done:
            s = env.reset()[1]["state"]


def test_a_nan_reward_is_refused():
    gymnasium.register(
        "Nan-v0",
        lambda: TransformReward(gymnasium.make("CartPole-v1"), lambda _: np.nan),
        disable_env_checker=True,
    )
    with pytest.raises(ValueError, match=r"^the environment's reward must"):
        evaluate_policy("Nan-v0", (0, 0, 0, 0), 1, 0)
