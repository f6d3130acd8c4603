"""Correct ports that differ in every permitted way pass on every seed."""

import gymnasium
import pytest
from gymnasium.vector import AutoresetMode

import rlref
from rlref.conformance.evidence import from_functions
from rlref.conformance.evidence.functions import long_runs
from rlref.conformance.evidence.own_generator.lent_cases import LentCases
from tests import specimens, styles
from tests.example_ports import build
from tests.faults import Copy
from tests.variants import FLOAT32_STATE, PYTHON_VARIANTS, copy_of


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ports")
    return {name: build(name, folder) for name in ("c-fma", "c-float32", "javascript")}


@pytest.fixture(scope="session")
def untaped_command(tmp_path_factory):
    """The float32 build, greeting as a port that has only its own generator."""
    (program,) = build("c-float32", tmp_path_factory.mktemp("untaped"))
    binary = program.read_bytes()
    assert binary.count(b"%zu both") == 1
    program.write_bytes(binary.replace(b"%zu both", b"%zu own "))
    return [program]


@pytest.fixture(autouse=True)
def fixed_runs_once(seed, monkeypatch):
    """The long runs and the scripts are the same for every seed, and take half of the time."""
    if seed > 0:
        monkeypatch.setattr(long_runs, "long_runs", lambda *_: [])
        monkeypatch.setattr(LentCases, "long", property(lambda _: []))
        monkeypatch.setattr(from_functions, "scripted_comparisons", lambda *_: [])


def environments():
    same_step = AutoresetMode.SAME_STEP
    return {
        "next-step autoreset": gymnasium.make_vec("CartPole-v1", 4),
        "same-step autoreset": specimens.VectorEnv(copy_of("other algebraic forms"), same_step, 2),
        "float32 state, 15-bit draws": specimens.ScalarEnv(Copy(FLOAT32_STATE)),
    }


@pytest.mark.parametrize("seed", range(200))
def test_no_correct_port_fails(seed, commands):
    ports = {name: {"command": command} for name, command in commands.items()}
    ports |= {name: {"python": copy_of(name).as_module()} for name in PYTHON_VARIANTS}
    ports |= {name: {"gym": env} for name, env in environments().items()}
    results = {name: rlref.check(**way, seed=seed, strict=True) for name, way in ports.items()}
    assert alarms(results) == {}


@pytest.mark.parametrize("seed", range(50))
def test_no_correct_port_with_its_own_generator_fails(seed, untaped_command):
    private = styles.PRIVATE[0], styles.PRIVATE[1].replace("Random(0)", f"Random({seed})")
    ports = {style: {"python": styles.port(style)} for style in styles.STYLES}
    ports["a private generator"] = {"python": styles.port("by_hand", private)}
    ports["float32, with no tape"] = {"command": untaped_command}
    results = {name: rlref.check(**way, seed=seed, strict=True) for name, way in ports.items()}
    assert alarms(results) == {}


def alarms(results):
    return {
        n: r.breakage or r.findings or r.not_judged for n, r in results.items() if not r.conforms
    }
