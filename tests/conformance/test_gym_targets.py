"""The environment that is judged is the one that was named, with the options that were given."""

import gymnasium
import pytest

import rlref
from tests.fakes import summary

pytestmark = pytest.mark.filterwarnings("ignore:.*Overriding environment")
POINT = "gymnasium.envs.classic_control.cartpole:CartPoleEnv"
GYMNASIUMS = "gymnasium.envs.classic_control.cartpole.CartPoleEnv"
REGISTERING = """
import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv
class Pole(CartPoleEnv): pass
gymnasium.register({!r}, Pole, max_episode_steps=500)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_file(name, text=""):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    return write_file


@pytest.fixture
def register():
    before = dict(gymnasium.registry)
    yield gymnasium.register
    gymnasium.registry.clear()
    gymnasium.registry.update(before)


@pytest.mark.parametrize("name", ["CartPole-v1", "CartPole"])
def test_an_id_that_the_named_module_did_not_register_is_refused(name, write):
    write("library.py")
    with pytest.raises(rlref.UsageError, match=f"library registers no {name}.*Gymnasium's own"):
        rlref.check(gym=f"library:{name}")


@pytest.mark.parametrize(
    ("registered", "asked"),
    [("CartPole-v1", "CartPole-v1"), ("Mine-v3", "Mine"), ("Pole", "Pole")],
)
def test_an_id_that_the_named_module_registered_is_judged(registered, asked, write):
    write("library.py", REGISTERING.format(registered))
    result = rlref.assert_conforms(gym=f"library:{asked}", only="CART-5")
    assert "the class is library.Pole" in result.notes


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("CartPole-v1", POINT),
        ("Mine-v0", POINT),
        ("Mine-v0", gymnasium.envs.registration.load_env_creator(POINT)),
    ],
)
def test_an_id_is_judged_as_the_caller_registered_it(name, point, register):
    register(name, point, max_episode_steps=200, kwargs={"sutton_barto_reward": True})
    result = rlref.check(gym=name, only="CART-4,CART-5")
    assert {clause for _, clause, *_ in summary(result)} == {"CART-4", "CART-5"}
    assert f"the class is {GYMNASIUMS}" in result.notes


def test_the_lanes_class_is_named_too():
    result = rlref.check(gym=gymnasium.make_vec("CartPole-v1", 2, "sync"), only="CART-1")
    assert result.notes[1].endswith(f"SyncVectorEnv, with lanes of {GYMNASIUMS}")


@pytest.mark.parametrize(
    ("make_target", "options", "said"),
    [
        (lambda: gymnasium.make_vec("CartPole-v1", 2), {"num_envs": 4}, "already made"),
        (lambda: lambda num_envs: gymnasium.make_vec("CartPole-v1", 2), {"num_envs": 4}, "has 2"),
        (lambda: lambda num_envs: gymnasium.make("CartPole-v1"), {"num_envs": 4}, "has 1"),
        (lambda: gymnasium.make("CartPole-v1"), {"timeout": 5}, "timeout cannot apply"),
        (lambda: lambda: gymnasium.make("CartPole-v1"), {"timeout": 5}, "timeout cannot apply"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(make_target, options, said):
    with pytest.raises(rlref.UsageError, match=said):
        rlref.check(gym=make_target(), **options)


@pytest.mark.parametrize(
    ("packages", "imports"),
    [
        ([], "from .helper import exact_value, make"),
        (["my-code/envs"], "from . import helper; from .helper import *"),
        (["my-code", "my-code/envs"], "from ..envs.helper import exact_value, make"),
        (["my-code/envs"], "from envs.helper import exact_value, make"),
        ([], "from helper import exact_value, make"),
    ],
)
def test_a_file_may_import_its_neighbours(packages, imports, write):
    helper = "from rlref import exact_value\ndef make(): raise KeyError('reached the factory')"
    write("my-code/envs/helper.py", helper)
    write("my-code/envs/port.py", imports)
    for package in packages:
        write(f"{package}/__init__.py")
    rlref.assert_conforms(python="my-code/envs/port.py")
    assert "reached the factory" in rlref.check(gym="my-code/envs/port.py:make").breakage.what
