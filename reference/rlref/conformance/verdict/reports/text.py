"""The report as plain lines, which the other reports quote."""

import textwrap
from collections.abc import Iterable, Iterator

from rlref.conformance.evidence.records import Unjudged
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.targets.errors import Breakage
from rlref.conformance.verdict.result import Check, Finding, Result

WIDTH, INDENT = 100, 14
LONGEST_INPUT, LOG_LINES = 240, 12


def printable(text: str) -> str:
    """Control characters shown, not obeyed: a port's text must not restyle a terminal or a file."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.expandtabs(4))


def row(name: str, text: str, wrap: bool = True) -> str:
    head, text = f"  {name}".ljust(INDENT - 1) + " ", printable(text)
    if not wrap:
        return head + text
    indents = {"initial_indent": head, "subsequent_indent": " " * INDENT}
    return textwrap.fill(text or "(none)", WIDTH, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def cut(text: str) -> str:
    if len(text) <= LONGEST_INPUT:
        return text
    return f"{text[:LONGEST_INPUT].rpartition(' ')[0]} ... ({len(text.split())} in all)"


def counted(n: int, thing: str) -> str:
    return f"{n:,} {thing}" + "s" * (n != 1)


def span(ordered: list[str]) -> str:
    return " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))


def names(checks: Iterable[Check | Unjudged]) -> str:
    return ", ".join(f"{check.clause} {check.operation}" for check in checks)


def finding_lines(finding: Finding) -> Iterator[str]:
    example, explained = finding.example, finding.explained
    yield f"{finding.status.upper()} {finding.clause}  {finding.title} ({finding.operation})"
    yield from (row(name, cut(value)) for name, value in example.inputs.items())
    values = (
        f"expected {cut(example.expected)}, got {example.actual} (tolerance {example.tolerance})"
    )
    if len(example.field) < INDENT - 2:
        yield row(example.field, values)
    else:
        yield row("wrong", f"{example.field}: {values}")
    for i, cause in enumerate(finding.causes):
        variant = "a variant, legitimate elsewhere: " if cause.variant else ""
        yield row(
            "or else" if i else "resembles" if cause.statistical else "likely",
            f"{variant}{cause.advice}",
        )
    yield row(
        "seen in", ", ".join(f"{names([c])} ({c.failed:,} of {c.cases:,})" for c in explained)
    )
    if others := [check for check in finding.downstream if names([check]) not in names(explained)]:
        yield row("may follow", names(others))
    yield row("replay", finding.replay, wrap=False)


def breakage_lines(breakage: Breakage) -> Iterator[str]:
    yield f"BROKE  {printable(breakage.what)}"
    if breakage.last_request:
        yield row("request", cut(breakage.last_request))
    for i, line in enumerate(breakage.log.rstrip().splitlines()[-LOG_LINES:]):
        yield row("" if i else "log", f"| {line[:300]}", wrap=False)


def by_reason(result: Result, undecided: bool) -> dict[str, str]:
    groups: dict[str, list[Unjudged]] = {}
    for each in result.not_judged:
        if each.undecided == undecided:
            groups.setdefault(each.reason, []).append(each)
    return {reason: names(group) for reason, group in groups.items()}


def scope_lines(result: Result) -> Iterator[str]:
    if result.checks:
        judged = f"{len({check.clause for check in result.checks})} of the {len(clauses())} clauses"
        cases = counted(sum(check.cases for check in result.checks), "comparison")
        yield row("judged", f"{judged}, in {cases}, at {result.precision} accuracy")
    yield from (row("note", note) for note in result.notes)
    for name in dict.fromkeys(sample.name for sample in result.samples):
        alike = [sample for sample in result.samples if sample.name == name]
        sizes = span([f"{size:,}" for size in sorted(sample.size for sample in alike)])
        gaps = span([f"{gap:.2g}" for gap in sorted(sample.detectable_gap for sample in alike)])
        yield row("sampled", f"{sizes} {name}: detects a gap of {gaps} between CDFs")
    for reason, which in by_reason(result, undecided=False).items():
        yield row("not judged", f"{which}: {reason}")
    if result.left_out:
        yield row("left out", f"not offered, so not judged: {', '.join(result.left_out)}")


def headline(result: Result) -> str:
    statuses = [finding.status for finding in result.findings]
    kinds = {"fail": "failure", "warn": "warning", "known": "known failure"}
    remarks = [counted(statuses.count(s), kind) for s, kind in kinds.items() if s in statuses]
    remarks += [counted(len(result.problems), "other problem")] * bool(result.problems)
    if unjudged := {each.clause for each in result.not_judged}:
        remarks.append(f"{counted(len(unjudged), 'clause')} not judged")
    remarks += [f"{counted(len(result.left_out), 'operation')} left out"] * bool(result.left_out)
    summary = f" ({', '.join(remarks)})" if remarks else ""
    return f"{result.verdict.upper()}: {printable(result.target)}{summary}"


def sections(result: Result) -> Iterator[str]:
    yield from ("\n".join(breakage_lines(breakage)) for breakage in result.breakages)
    yield from ("\n".join(finding_lines(finding)) for finding in result.findings)
    yield from (f"FAIL  {printable(problem)}" for problem in result.problems)
    for reason, which in by_reason(result, undecided=True).items():
        head = textwrap.fill(
            f"NOT JUDGED  {which}", WIDTH, subsequent_indent=" " * INDENT, break_on_hyphens=False
        )
        yield "\n".join([head, row("because", reason)])
    if scope := "\n".join(scope_lines(result)):
        yield scope


def as_text(result: Result) -> str:
    return "\n\n".join([*sections(result), headline(result)]) + "\n"
