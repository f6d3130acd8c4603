"""Many files' verdicts as one table: for a terminal, a spreadsheet or a web page."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from rlref.conformance.verdict.marks import GRAVEST_FIRST, Mark, Marks
from rlref.conformance.verdict.reports.files import (
    as_markdown,
    as_xml,
    escaped,
    junit_suite,
)
from rlref.conformance.verdict.reports.text import counted, gist, label, narrowness, printable

KINDS = {"bugs": "BUG", "choices": "CHOICE", "unexplained": "UNEXPLAINED", "warnings": "WARN"}


def judged(mark: Mark) -> list[str]:
    checks = mark.report.checks if mark.report and not mark.report.audit else ()
    return list(dict.fromkeys(check.operation for check in checks))


def remarks(mark: Mark) -> Iterator[str]:
    """A line for each thing that a marker should know."""
    if (result := mark.report) is None:
        yield mark.problem.strip().splitlines()[-1]
        return
    yield from (breakage.what for breakage in result.breakages)
    yield from (f"{label(each)} {each.clause} {gist(each)}" for each in result.findings)
    yield from result.problems
    if result.audit:
        yield from filter(
            None, [result.audit.computes, *(each.reason for each in result.not_judged)]
        )
        return
    if unjudged := dict.fromkeys(each.clause for each in result.not_judged):
        yield f"not judged: {', '.join(unjudged)}"
    yield from map(narrowness, result.narrowed)
    yield from result.notes


def tally(marks: Marks) -> str:
    mildest_first = sorted(marks.files, key=lambda mark: -list(GRAVEST_FIRST).index(mark.verdict))
    counts = Counter(mark.verdict_in_words for mark in mildest_first)
    parts = (f"{verdict} {n}" for verdict, n in counts.items())
    return f"{counted(len(marks.files), 'file')}: {', '.join(parts)}"


def as_table(marks: Marks) -> str:
    width = max(len(mark.verdict_in_words) for mark in marks.files)
    lines = []
    for mark in marks.files:
        scope = f" ({counted(len(judged(mark)), 'operation')})" if judged(mark) else ""
        lines.append(f"{mark.verdict_in_words.upper():<{width}}  {printable(mark.file)}{scope}")
        lines += (f"{'':<{width}}    {printable(remark)}" for remark in remarks(mark))
    return "\n".join([*lines, "", tally(marks)]) + "\n"


def as_cell(text: str) -> str:
    """A spreadsheet would run what starts like a formula, and some split a row at a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", printable(text))


def as_csv(marks: Marks) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without this Excel does not read UTF-8
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["file", "verdict", "status", *KINDS, "judged", "remarks"])
    for mark in marks.files:
        labels = [label(each) for each in mark.report.findings] if mark.report else []
        counts = map(labels.count, KINDS.values())
        texts = " ".join(judged(mark)), " | ".join(remarks(mark))
        writer.writerow(
            [
                as_cell(mark.file),
                mark.verdict_in_words,
                mark.exit_status,
                *counts,
                *map(as_cell, texts),
            ]
        )
    return text.getvalue()


def table_as_markdown(marks: Marks) -> str:
    rows = ["| File | Verdict | Operations | Remarks |", "|---|---|--:|---|"]
    for mark in marks.files:
        said = "<br>".join(map(escaped, remarks(mark)))
        rows.append(
            f"| {escaped(mark.file)} | {mark.verdict_in_words} | {len(judged(mark))} | {said} |"
        )
    reports = (
        as_markdown(mark.report, heading=f"### rlref: {escaped(mark.file)}").rstrip()
        for mark in marks.files
        if mark.report and not mark.report.conforms
    )
    return "\n\n".join([f"## rlref: {tally(marks)}", "\n".join(rows), *reports]) + "\n"


def table_as_junit(marks: Marks) -> str:
    return as_xml(
        [junit_suite(each.report) if each.report else unjudged(each) for each in marks.files]
    )


def unjudged(mark: Mark) -> ElementTree.Element:
    name = printable(f"rlref check {mark.file}")
    suite = ElementTree.Element("testsuite", name=name, tests="1", failures="0", errors="1")
    case = ElementTree.SubElement(suite, "testcase", classname="rlref.gate", name=mark.verdict)
    ElementTree.SubElement(case, "error", message=printable(next(remarks(mark))))
    return suite
