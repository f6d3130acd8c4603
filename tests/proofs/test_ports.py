"""The example ports build, conform, refuse bad requests, and are formatted."""

import shutil
import subprocess
import sysconfig

import pytest

import rlref
from tests.example_ports import BUILDS, PORTS, build

PRETTIER = "prettier@3.10.3"  # noxfile.py pins clang-format
BAD_REQUESTS = {
    "no_such_operation 1 2": "unknown operation no_such_operation",
    "exact_value": "too few numbers",
    "exact_value 0.5 1": "too many numbers",
    "exact_value 0.5x": "expected a number",
    "corridor_step 0.5 1": "expected a whole number",
    "discounted_returns -1 0.5": "expected a whole number",
    "discounted_returns 9 1 1 0.5": "too few numbers",
    "cartpole_reset": "too few numbers",
    "annealed_search 2 1 1 0.5": "too few numbers",
    "linear_policy 2 1 1 1 1": "the two lists differ in length",
}


@pytest.mark.parametrize("name", BUILDS)
def test_example_port_conforms(name, tmp_path):
    result = rlref.assert_conforms(build(name, tmp_path), strict=True, require="all")
    assert result.precision == ("float32" if "float32" in name else "float64")
    assert result.samples


@pytest.mark.parametrize("name", ["c", "rust", "javascript"])
def test_example_port_refuses_bad_requests_and_carries_on(name, tmp_path):
    requests = "\n".join([*BAD_REQUESTS, "exact_value 0.5"])
    output = subprocess.check_output(build(name, tmp_path), input=requests, text=True, timeout=60)
    *refusals, value = output.splitlines()
    assert refusals == [f"error {reason}" for reason in BAD_REQUESTS.values()]
    assert float(value) == -12


def test_javascript_passes_the_vectors_with_no_python():
    subprocess.run(["node", "--test", PORTS / "javascript/vectors.test.mjs"], check=True)


def test_c_is_formatted():
    # Only this environment's own copy is the pinned version.
    clang_format = shutil.which("clang-format", path=sysconfig.get_path("scripts"))
    assert clang_format, "clang-format is not in this environment; run `nox -s ports`"
    sources = sorted(PORTS.glob("c/*.[ch]"))
    subprocess.run([clang_format, "--dry-run", "--Werror", *sources], check=True)


def test_javascript_is_formatted():
    subprocess.run(["npx", "--yes", PRETTIER, "--check", "javascript"], cwd=PORTS, check=True)
