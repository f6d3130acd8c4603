"""What release 0.1.0 wrote still opens whole."""

import json

import jsonschema
import msgspec
import pytest

import rlref
from rlref.conformance.evidence.functions.vector_files import read_cases
from rlref.conformance.subjects.shared.clauses import SPEC
from rlref.conformance.subjects.table import ALTERNATIVES, OPERATIONS
from rlref.conformance.verdict.reports.files import as_json
from tests.fakes import ROOT

RELEASED = ROOT / "tests/released"


def schema(name):
    return json.loads((SPEC / f"schemas/{name}.schema.json").read_text("utf-8"))


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(holds(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


def test_a_released_report_opens_whole():
    text = (RELEASED / "report-0.1.0.json").read_bytes()
    jsonschema.validate(json.loads(text), schema("report"))
    rewritten = json.loads(as_json(msgspec.json.decode(text, type=rlref.Result)))
    assert holds(rewritten, json.loads(text))


def test_released_vectors_open_whole():
    text = (RELEASED / "vectors-0.1.0.json").read_bytes()
    jsonschema.validate(json.loads(text), schema("vectors"))
    cases = read_cases(OPERATIONS["cross_entropy_method"], text)
    assert len(cases) == len(json.loads(text)["cases"]) > 0


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_a_released_known_failures_file_excuses_nothing_until_it_is_migrated(tmp_path):
    stored = (RELEASED / "known-failures-0.1.0.txt").read_text("utf-8")
    (path := tmp_path / "known").write_text(stored, "utf-8")
    result = rlref.check(gym="CartPole-v0", known_failures=path)
    assert result.exit_status == 1
    assert "write `time-limit=200` in its place" in result.problems[0]

    assert rlref.check(gym="CartPole-v0", known_failures=path, accept=True).conforms
    comment, line = path.read_text("utf-8").splitlines()
    assert stored.startswith(comment)
    assert line == "time-limit=200  # choice, CART-5: episodes end at step 200, not 500"


def test_no_name_that_a_file_may_hold_is_ever_withdrawn():
    released = (RELEASED / "deviations.txt").read_text("utf-8").split()
    assert sorted(released) == sorted(
        name + "=" * bool(each.parameter) for name, each in ALTERNATIVES.items()
    )
