"""The example ports build, conform, and keep their adapters short."""

import subprocess

import pytest

import rlref
from rlref.conformance.subjects.shared.clauses import SPEC
from tests.example_ports import BUILDS, build


@pytest.mark.parametrize("name", BUILDS)
def test_example_port_conforms(name, tmp_path):
    result = rlref.assert_conforms(build(name, tmp_path), strict=True, require="all")
    assert result.precision == ("float32" if "float32" in name else "float64")
    assert result.samples


def test_javascript_passes_the_vectors_with_no_python():
    subprocess.run(["node", "--test", SPEC / "ports/javascript/vectors.test.mjs"], check=True)


@pytest.mark.parametrize("adapter", ["c/port.c", "rust/port.rs", "javascript/port.mjs"])
def test_adapter_is_under_sixty_lines(adapter):
    assert len((SPEC / "ports" / adapter).read_text("utf-8").splitlines()) < 60
