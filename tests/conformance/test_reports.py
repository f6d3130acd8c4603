import json
import random
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import jsonschema
import msgspec
import pytest
from markdown_it import MarkdownIt

import rlref
from rlref.cli.summaries import is_shared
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
    assert text.splitlines()[:6] == [
        "BUG     CART-2  pole mass and half-length are added (0.6), not multiplied (0.05)",
        "  example     cartpole_step",
        "  state       0 0 0 0",
        "  action      1",
        "  x_dot       expected 0.1951219512195122, got 0.3414634146341463 (tolerance 6.9e-16)",
        "  name        pole-mass-and-length-added",
    ]
    assert "--only CART-2" in text
    assert "not offered, so not judged: corridor_step" in text


@pytest.fixture(scope="module")
def mixed():
    faults = "time-limit-200", "four-thirds-lost", "ties-go-to-the-later", "semi-implicit-euler"
    odd = "corridor_value", "epsilon / 2", "epsilon / 2.5"
    functions = "cartpole_step cartpole_timed_step epsilon_greedy_values cross_entropy_search"
    return rlref.check(python=partial_port(functions, *faults, odd))


def test_bugs_come_first_and_what_is_incidental_last(mixed):
    assert [f.kind for f in mixed.findings] == ["bug", "unexplained", "choice", "choice", "choice"]
    assert mixed.findings[-1].causes[0].name == "ties-go-to-the-later"
    assert [f.causes[0].variant for f in mixed.findings if f.causes] == [False, True, True, True]
    last_line = as_text(mixed).splitlines()[-1]
    assert "(1 bug, 1 unexplained failure, 3 choices," in last_line
    assert "No bug" not in last_line


def test_with_only_choices_the_last_line_says_how_to_accept_them():
    result = rlref.check(python=partial_port("cartpole_timed_step", "time-limit-200"))
    assert result.exit_status == 1
    assert re.search("No bug was found.* --known-failures FILE --accept\n$", as_text(result))


def test_junit_has_one_failure_for_each_finding(mixed):
    suite = ElementTree.fromstring(as_junit(mixed, {"cartpole_step": 3, "starting": 1}))[0]
    messages = [failure.get("message") for failure in suite.findall("*/failure")]
    assert [each.partition(":")[0].lower() for each in messages] == [f.kind for f in mixed.findings]
    assert float(suite.get("time")) == 4
    assert sum(float(case.get("time")) for case in suite) == pytest.approx(3, abs=0.01)


def test_markdown_opens_with_a_table_of_the_findings(mixed, tmp_path):
    html = MarkdownIt().enable("table").render(as_markdown(mixed))
    table = re.match(r"<h2>[^<]*</h2>\s*(<table>.*?</table>)", html, re.DOTALL)[1]
    rows = [[cell.text for cell in row] for row in ElementTree.fromstring(table).find("tbody")]
    assert [row[:2] for row in rows] == [[f.kind, f.clause] for f in mixed.findings]
    assert rows[0][3] == mixed.findings[0].causes[0].advice
    (tmp_path / "report.md").write_text(as_markdown(mixed), "utf-8")
    assert not is_shared(tmp_path / "report.md")


def test_an_unexplained_finding_says_what_was_ruled_out_and_where_the_answers_part():
    odd = "annealing", "range(n_iter)", "range(n_iter - n_iter // 3)"
    result = rlref.check(python=partial_port("annealed_search", odd))
    assert {finding.kind for finding in result.findings} == {"unexplained"}
    assert "one-iteration-short" in result.findings[0].ruled_out
    assert re.search(r"parts at +scored \d+ points, not \d+", as_text(result))
