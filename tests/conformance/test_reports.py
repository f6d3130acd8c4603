import json
import random
from types import SimpleNamespace
from xml.etree import ElementTree

import jsonschema
import msgspec
import pytest
from markdown_it import MarkdownIt

import rlref
from rlref.conformance.subjects.shared.clauses import SPEC
from rlref.conformance.verdict.reports.files import as_json, as_junit, as_markdown
from rlref.conformance.verdict.reports.text import as_text
from tests.fakes import fake, partial_port


@pytest.fixture(scope="module", params=["ok", "nan", "refuses", "hostile"])
def result(request):
    return rlref.check(fake(request.param, "<b>`|\x07"))


def test_json_fits_its_schema_and_reads_back_whole(result):
    schema = json.loads((SPEC / "schemas/report.schema.json").read_text("utf-8"))
    jsonschema.validate(json.loads(as_json(result), parse_constant=pytest.fail), schema)
    assert msgspec.json.decode(as_json(result), type=rlref.Result) == result


def test_junit_is_well_formed_and_agrees_with_the_verdict(result):
    suite = ElementTree.fromstring(as_junit(result))[0]
    bad = suite.get("failures") != "0", suite.get("errors") != "0"
    assert bad == (result.exit_status == 1, result.exit_status == 3)
    assert int(suite.get("tests")) == len(suite)
    assert not suite.findall(".//script")


def test_a_ports_text_stays_text(result):
    html = MarkdownIt().render(as_markdown(result))
    assert not any(tag in html for tag in ("<script>", "<b>", "<h1>", "</failure>"))
    assert as_text(result).replace("\n", "").isprintable()


def test_an_undecided_run_is_green_in_no_report_and_needs_version_2():
    port = SimpleNamespace(standard_normal=lambda: random.gauss(0, 1))
    result = rlref.check(python=port, only="CEM-1")
    schema = json.loads((SPEC / "schemas/report.schema.json").read_text("utf-8"))
    jsonschema.validate(report := json.loads(as_json(result)), schema)
    assert (report["verdict"], report["format_version"], result.exit_status) == ("undecided", 2, 4)
    assert ElementTree.fromstring(as_junit(result))[0].get("errors") == "1"
    assert "NOT JUDGED  CEM-1" in as_markdown(result)
    assert rlref.check(python=port).format_version == 1


def test_a_failure_shows_what_a_porter_needs():
    text = as_text(rlref.check(python=partial_port("cartpole_step", "pole-mass-and-length-added")))
    assert text.splitlines()[:5] == [
        "FAIL CART-2  Accelerations (cartpole_step)",
        "  state       0 0 0 0",
        "  action      1",
        "  x_dot       expected 0.1951219512195122, got 0.3414634146341463 (tolerance 6.9e-16)",
        "  likely      pole mass and half-length are added (0.6), not multiplied (0.05)",
    ]
    assert "--only CART-2" in text
    assert "not offered, so not judged: corridor_step" in text
