"""The example ports build and conform."""

import subprocess

import pytest

import rlref
from rlref.conformance.clauses import SPEC
from tests.example_ports import BUILDS, build


@pytest.mark.parametrize("name", BUILDS)
def test_example_port_conforms(name, tmp_path):
    result = rlref.assert_conforms(build(name, tmp_path), strict=True, require="all")
    assert result.precision == ("float32" if "float32" in name else "float64")
    assert result.samples


def test_javascript_passes_the_vectors_with_no_python():
    subprocess.run(["node", "--test", SPEC / "ports/javascript/vectors.test.mjs"], check=True)
