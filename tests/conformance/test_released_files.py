"""What release 0.1.0 wrote still opens whole."""

import json

import jsonschema
import msgspec

import rlref
from rlref.conformance.evidence.functions.vector_files import read_cases
from rlref.conformance.subjects.shared.clauses import SPEC
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.verdict.reports.files import as_json
from tests.fakes import ROOT

RELEASED = ROOT / "tests/released"


def schema(name):
    return json.loads((SPEC / f"schemas/{name}.schema.json").read_text("utf-8"))


def test_a_released_report_opens_whole():
    text = (RELEASED / "report-0.1.0.json").read_bytes()
    jsonschema.validate(json.loads(text), schema("report"))
    rewritten = json.loads(as_json(msgspec.json.decode(text, type=rlref.Result)))
    assert rewritten.items() >= json.loads(text).items()


def test_released_vectors_open_whole():
    text = (RELEASED / "vectors-0.1.0.json").read_bytes()
    jsonschema.validate(json.loads(text), schema("vectors"))
    cases = read_cases(OPERATIONS["cross_entropy_method"], text)
    assert len(cases) == len(json.loads(text)["cases"]) > 0
