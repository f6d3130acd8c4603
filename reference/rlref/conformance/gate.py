"""The check as a Python function. `rlref check` is this, with printing."""

import os
import shlex
from collections.abc import Iterable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rlref.conformance.diagnosis.root_causes import diagnose
from rlref.conformance.evidence.environments.observing import observe
from rlref.conformance.evidence.environments.recorder import MOST_LANES
from rlref.conformance.evidence.evidence import Evidence, Options, Progress
from rlref.conformance.evidence.functions.gathering import question
from rlref.conformance.evidence.functions.hypothesis_inputs import sharing_hypothesis
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.evidence.selection import Selection, read_names
from rlref.conformance.targets.errors import Breakage, PortBroke, UsageError
from rlref.conformance.targets.functions.opening import command_port, python_port
from rlref.conformance.verdict.known_failures import read_known_failures
from rlref.conformance.verdict.reports.text import as_text
from rlref.conformance.verdict.result import Finding, Result, Verdict
from rlref.conformance.verdict.ruling import Ruling, omissions
from rlref.core.arguments import count, positive

MOST_EFFORT, LARGEST_SEED = 50, 2**64 - 1
Word = str | os.PathLike[str]


def check(
    command: str | Sequence[Word] | None = None,
    *,
    python: Any = None,
    gym: Any = None,
    only: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    strict: bool = False,
    known_failures: Word | None = None,
    seed: int = 0,
    effort: int = 1,
    timeout: float | None = None,
    num_envs: int | None = None,
    progress: Progress = lambda doing: None,
) -> Result:
    """Judge one port: a command, a Python module or a Gymnasium environment.

    A port that breaks gives a result too. Only wrong usage raises, as `UsageError`.
    """
    words = (
        shlex.split(command) if isinstance(command, str) else [str(word) for word in command or ()]
    )
    if sum([bool(words), python is not None, gym is not None]) != 1:
        raise UsageError("give exactly one port: --gym ID, --python FILE, or -- COMMAND")
    if num_envs is not None and gym is None:
        raise UsageError("--num-envs goes with --gym")
    try:
        seed, effort = count("seed", seed, 0, LARGEST_SEED), count("effort", effort, 1, MOST_EFFORT)
        timeout = None if timeout is None else positive("timeout", timeout)
        lanes = None if num_envs is None else count("num_envs", num_envs, 1, MOST_LANES)
    except ValueError as error:
        raise UsageError(error) from None
    selection = Selection(only)
    options = Options(selection, seed, effort, timeout, progress)
    required = read_names("--require", require)
    known = [] if known_failures is None else read_known_failures(Path(known_failures))

    way = ["--gym", label(gym)] if gym is not None else ["--python", label(python)]
    flags = replayed_options(options, strict, lanes)

    def replay(clause: str) -> str:
        chosen = ["--only", clause, *flags]
        return shlex.join(["rlref", "check", *([*chosen, "--", *words] if words else way + chosen)])

    def rule_on(evidence: Evidence) -> tuple[Ruling, tuple[Finding, ...]]:
        progress("looking for causes")
        ruling = Ruling(evidence, diagnose(evidence.comparisons), known, strict)
        return ruling, ruling.findings(replay)

    target = shlex.join(words) if words else way[1]
    result = partial(
        Result, rlref_version=version("rlref"), target=target, seed=seed, effort=effort
    )
    try:
        if gym is not None:
            evidence = observe(gym, lanes, options)
            selection.require_offered(evidence.offered)
            ruling, findings = rule_on(evidence)
        else:
            opening = command_port(words, timeout) if words else python_port(python, timeout)
            with opening as port, sharing_hypothesis():
                evidence = question(port, options)
                ruling, findings = rule_on(evidence)  # the port stays up while failures are shrunk
                evidence.notes += filter(None, [port.finish()])
    except PortBroke as error:
        return result(verdict="broke", breakage=Breakage(error.what, error.request, error.log))

    checks, not_judged = ruling.judged_checks(), ruling.not_judged()
    problems = (*omissions(required, evidence), *ruling.stale_entries(options.selection))
    failed = problems or any(each.status == "fail" for each in checks)
    narrowed = [f"only these were checked: {', '.join(sorted(options.selection.names))}"]
    verdict: Verdict = "conforms"
    if evidence.breakages:
        verdict = "broke"
    elif failed:
        verdict = "does not conform"
    elif not checks or any(each.undecided for each in not_judged):
        verdict = "undecided"
    return result(
        format_version=2 if verdict == "undecided" else 1,
        verdict=verdict,
        breakage=next(iter(evidence.breakages), None),
        later_breakages=tuple(evidence.breakages[1:]),
        not_judged=not_judged,
        precision=evidence.precision,
        checks=checks,
        findings=findings,
        samples=tuple(t.sample() for t in evidence.comparisons if isinstance(t, SampleComparison)),
        left_out=tuple(evidence.left_out),
        problems=problems,
        notes=(*(narrowed if options.selection.names else ()), *evidence.notes),
    )


def label(target: Any) -> str:
    """How the command line would name a target."""
    if isinstance(target, str | os.PathLike):
        return str(os.fspath(target))
    if hasattr(target, "__qualname__"):
        return f"{target.__module__}:{target.__qualname__}"
    return str(getattr(target, "__name__", type(target).__name__))


def replayed_options(options: Options, strict: bool, lanes: int | None) -> list[str]:
    words = ["--strict"] if strict else []
    if lanes is not None:
        words += ["--num-envs", str(lanes)]
    if options.seed != 0:
        words += ["--seed", str(options.seed)]
    if options.effort != 1:
        words += ["--effort", str(options.effort)]
    if options.timeout is not None:
        words += ["--timeout", f"{options.timeout:g}"]
    return words


def assert_conforms(command: str | Sequence[Word] | None = None, **options: Any) -> Result:
    """`check`, for a test: the report becomes the AssertionError unless the port conforms."""
    __tracebackhide__ = True
    result = check(command, **options)
    if not result.conforms:
        raise AssertionError(f"\n{as_text(result)}")
    return result
