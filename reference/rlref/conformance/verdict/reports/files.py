"""The reports that are written to files."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

import msgspec
from msgspec import Struct

from rlref.conformance.verdict.reports.text import (
    breakage_lines,
    finding_lines,
    gist,
    headline,
    label,
    printable,
    sections,
)
from rlref.conformance.verdict.result import Result


def as_json(result: Struct) -> str:
    return json.dumps(msgspec.to_builtins(result), indent=2) + "\n"


def as_junit(result: Result, seconds: Mapping[str, float] = {}) -> str:
    return as_xml([junit_suite(result, seconds)])


def junit_suite(result: Result, seconds: Mapping[str, float] = {}) -> ElementTree.Element:
    """`seconds` is what each part of the check took. An operation's cases share its time."""
    command = "audit" if result.audit else "check"
    suite = ElementTree.Element("testsuite", name=printable(f"rlref {command} {result.target}"))

    def add(group: str, name: str, outcome: str = "", message: str = "", text: str = "") -> None:
        case = ElementTree.SubElement(suite, "testcase", classname=f"rlref.{group}", name=name)
        if outcome:
            attributes = {} if outcome == "system-out" else {"message": printable(message)}
            ElementTree.SubElement(case, outcome, attributes).text = text

    for finding in result.findings:
        name = " ".join([finding.clause, *(cause.name for cause in finding.causes[:1])])
        outcome = "failure" if finding.status == "fail" else "system-out"
        message = f"{label(finding)}: {gist(finding)}"
        add(finding.operation, name, outcome, message, "\n".join(finding_lines(finding)))
    for check in result.checks:
        if check.status == "pass":
            add(check.operation, check.clause)
    for name in result.left_out:
        add(name, "offered", "skipped", "the port does not offer this operation")
    for i, problem in enumerate(result.problems, 1):
        add("gate", f"problem {i}", "failure", problem)
    for each in result.not_judged:
        # A CI server that reads only this report must not show an undecided run as green.
        is_decisive = each.undecided and result.verdict == "undecided"
        outcome = "error" if is_decisive else "skipped"
        add(each.operation, each.clause, outcome, f"not judged: {each.reason}")
    for i, broke in enumerate(result.breakages, 1):
        name = "the port runs" if i == 1 else f"the port runs after restart {i - 1}"
        add("gate", name, "error", broke.what, "\n".join(breakage_lines(broke)))

    groups = Counter(case.get("classname") for case in suite)
    for case in suite:
        group = case.attrib["classname"]
        case.set("time", f"{seconds.get(group.removeprefix('rlref.'), 0) / groups[group]:.3f}")
    suite.set("time", f"{sum(seconds.values()):.3f}")
    suite.set("tests", str(len(suite)))
    for total, outcome in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(total, str(len(suite.findall(f"*/{outcome}"))))
    return suite


def as_xml(suites: Sequence[ElementTree.Element]) -> str:
    root = ElementTree.Element("testsuites")
    root.extend(suites)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def fenced(text: str) -> str:
    """A code block that nothing in `text` can close, so that all of it stays text."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def escaped(text: str) -> str:
    """For a cell of a table, where it must stay text."""
    return re.sub(r"[!-&*<>@\[-`{-~]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))


def table_of_findings(result: Result) -> str:
    rows = ["| Finding | Clause | Operation | What |", "|---|---|---|---|"]
    for finding in result.findings:
        what = escaped(gist(finding))
        rows.append(
            f"| {label(finding).lower()} | {finding.clause} | `{finding.operation}` | {what} |"
        )
    return "\n".join(rows)


def as_markdown(result: Result, heading: str = "") -> str:
    parts = [heading or f"## rlref: {result.verdict_in_words}"]
    if result.findings:
        parts.append(table_of_findings(result))
    parts += map(fenced, [headline(result), *sections(result)])
    if result.checks:
        head = "| Clause | Level | Operation | Cases | Failed | Status |\n|---|---|---|--:|--:|---|"
        rows = (
            f"| {c.clause} | {c.level} | `{c.operation}` | {c.cases} | {c.failed} | {c.status} |"
            for c in result.checks
        )
        table = "\n".join([head, *rows])
        parts.append(f"<details><summary>Every check</summary>\n\n{table}\n\n</details>")
    return "\n\n".join(parts) + "\n"
