"""The report as plain lines, which the other reports quote."""

import textwrap
from collections.abc import Iterable, Iterator

from rlref.conformance.evidence.records import Narrowing, Unjudged
from rlref.conformance.subjects.shared.clauses import clauses
from rlref.conformance.subjects.usage import GYM
from rlref.conformance.targets.errors import Breakage
from rlref.conformance.verdict.result import Audit, Check, Finding, Result

WIDTH, INDENT = 100, 14
LONGEST_INPUT, LOG_LINES, MOST_RULED_OUT = 240, 12, 6
COUNTED = {
    "BUG": "bug",
    "UNEXPLAINED": "unexplained failure",
    "STALE": "stale line",
    "CHOICE": "choice",
    "WARN": "warning",
}
HOW_TO_ACCEPT = "No bug was found; to accept the choices, add --known-failures FILE --accept"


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
    """A long list keeps its end too, where the draw or the reward that decides a case often is."""
    if len(text) <= LONGEST_INPUT:
        return text
    half = LONGEST_INPUT // 2
    start, end = text[:half].rpartition(" ")[0], text[-half:].partition(" ")[2]
    return f"{start} ... {end} ({len(text.split())} in all)"


def counted(n: int, thing: str) -> str:
    return f"{n:,} {thing}" + "s" * (n != 1)


def span(ordered: list[str]) -> str:
    return " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))


def names(checks: Iterable[Check | Unjudged]) -> str:
    return ", ".join(f"{check.clause} {check.operation}" for check in checks)


def label(finding: Finding) -> str:
    return (finding.kind if finding.kind and finding.status == "fail" else finding.status).upper()


def gist(finding: Finding) -> str:
    if finding.kind == "stale":
        return f"`{finding.causes[0].line}` is accepted, but the port no longer does this"
    if finding.kind in ("bug", "choice"):
        return finding.causes[0].advice
    return f"{finding.title} ({finding.operation})"


def heading(finding: Finding) -> str:
    start = f"{label(finding):<6}  {finding.clause}  "
    indents = {"initial_indent": start, "subsequent_indent": " " * len(start)}
    return textwrap.fill(gist(finding), WIDTH, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def cause_lines(finding: Finding) -> Iterator[str]:
    if finding.kind == "stale":
        yield row("mend", "remove the line, or run --accept")
    elif finding.kind in ("bug", "choice"):
        yield row("name", finding.causes[0].line or finding.causes[0].name)
        yield from (
            row("or else", f"{cause.advice} ({cause.line})") for cause in finding.causes[1:]
        )
    else:
        for i, cause in enumerate(finding.causes):
            name = "or else" if i else "resembles" if cause.statistical else "likely"
            yield row(name, f"{cause.advice}{' (a choice)' * cause.variant}")
    if finding.nearest:
        yield row("nearer with", ", ".join(finding.nearest))
    if tried := finding.ruled_out:
        others = f" and {len(tried) - MOST_RULED_OUT} more" * (len(tried) > MOST_RULED_OUT)
        yield row("ruled out", ", ".join(tried[:MOST_RULED_OUT]) + others)


def finding_lines(finding: Finding) -> Iterator[str]:
    example, explained = finding.example, finding.explained
    yield heading(finding)
    is_audited = not example.tolerance
    if finding.kind in ("bug", "choice", "stale") and not is_audited:
        yield row("example", finding.operation)
    yield from (row(name, cut(value)) for name, value in example.inputs.items())
    values = f"expected {cut(example.expected)}, got {example.actual}"
    values += "" if is_audited else f" (tolerance {example.tolerance})"
    if len(example.field) < INDENT - 2:
        yield row(example.field, values)
    else:
        yield row("wrong", f"{example.field}: {values}")
    if example.parting and finding.kind == "unexplained":
        yield row("parts at", example.parting)
    yield from cause_lines(finding)
    if not is_audited:
        counts = (f"{names([each])} ({each.failed:,} of {each.cases:,})" for each in explained)
        yield row("seen in", ", ".join(counts))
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


def narrowness(narrowing: Narrowing) -> str:
    fixed = ", ".join(f"{name} = {value}" for name, value in narrowing.fixed.items())
    parts = [f"{narrowing.operation} was judged on {counted(narrowing.answered, 'case')}"]
    parts += [f"all with {fixed}"] * bool(fixed)
    parts += [f"and did not support {narrowing.unsupported:,} more"] * bool(narrowing.unsupported)
    return ", ".join(parts)


def is_partial(result: Result) -> bool:
    """A program that offers only an environment has left out nothing that it set out to do."""
    return bool(result.left_out) and {check.operation for check in result.checks} != {GYM}


def audit_lines(audit: Audit) -> Iterator[str]:
    if audit.computes:
        yield row("computes", audit.computes)
    if audit.nearest:
        yield row("nearest", audit.nearest)
    if audit.updates:
        seen = f"{counted(audit.updates, 'update')} and {counted(audit.steps, 'step')}"
        yield row("watched", f"{seen}; what it does later was not seen")


def scope_lines(result: Result) -> Iterator[str]:
    if result.audit:
        yield from audit_lines(result.audit)
    elif result.checks:
        judged = f"{len({check.clause for check in result.checks})} of the {len(clauses())} clauses"
        cases = counted(sum(check.cases for check in result.checks), "comparison")
        yield row("judged", f"{judged}, in {cases}, at {result.precision} accuracy")
    for cause in result.accepted:
        yield row("accepted", f"{cause.line}: {cause.advice}")
    yield from (row("narrowed", narrowness(each)) for each in result.narrowed)
    yield from (row("note", note) for note in result.notes)
    for name in dict.fromkeys(sample.name for sample in result.samples):
        alike = [sample for sample in result.samples if sample.name == name]
        sizes = span([f"{size:,}" for size in sorted(sample.size for sample in alike)])
        gaps = span([f"{gap:.2g}" for gap in sorted(sample.detectable_gap for sample in alike)])
        yield row("sampled", f"{sizes} {name}: detects a gap of {gaps} between CDFs")
    for reason, which in by_reason(result, undecided=False).items():
        yield row("not judged", f"{which}: {reason}")
    if is_partial(result):
        yield row("left out", f"not offered, so not judged: {', '.join(result.left_out)}")


def headline(result: Result) -> str:
    labels = [label(finding) for finding in result.findings]
    remarks = [
        counted(labels.count(each), name) for each, name in COUNTED.items() if each in labels
    ]
    remarks += [counted(len(result.accepted), "accepted deviation")] * bool(result.accepted)
    remarks += [counted(len(result.problems), "other problem")] * bool(result.problems)
    if not result.audit and (unjudged := {each.clause for each in result.not_judged}):
        remarks.append(f"{counted(len(unjudged), 'clause')} not judged")
    remarks += [f"{counted(len(result.narrowed), 'operation')} narrowed"] * bool(result.narrowed)
    remarks += [f"{counted(len(result.left_out), 'operation')} left out"] * is_partial(result)
    summary = f" ({', '.join(remarks)})" if remarks else ""
    advice = f". {HOW_TO_ACCEPT}" if has_only_choices(result) else ""
    return f"{result.verdict_in_words.upper()}: {printable(result.target)}{summary}{advice}"


def has_only_choices(result: Result) -> bool:
    failing = {
        finding.kind
        for finding in result.findings
        if finding.status == "fail" or finding.kind == "bug"
    }
    return failing == {"choice"} and not result.problems and not result.breakages


def sections(result: Result) -> Iterator[str]:
    yield from ("\n".join(breakage_lines(breakage)) for breakage in result.breakages)
    yield from ("\n".join(finding_lines(finding)) for finding in result.findings)
    yield from (f"FAIL  {printable(problem)}" for problem in result.problems)
    for reason, which in by_reason(result, undecided=True).items():
        which = "the estimator" if result.audit else which
        head = textwrap.fill(
            f"NOT JUDGED  {which}", WIDTH, subsequent_indent=" " * INDENT, break_on_hyphens=False
        )
        yield "\n".join([head, row("because", reason)])
    if scope := "\n".join(scope_lines(result)):
        yield scope


def as_text(result: Result) -> str:
    recap = ["\n".join(map(heading, result.findings))] if len(result.findings) > 1 else []
    return "\n\n".join([*sections(result), *recap, headline(result)]) + "\n"
