"""The check as a Python function. `rlref check` is this, with printing."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from rlref.conformance.diagnosis.root_causes import diagnose
from rlref.conformance.evidence.evidence import Evidence, Options, Progress
from rlref.conformance.evidence.from_environments import environment_evidence
from rlref.conformance.evidence.from_functions import function_evidence
from rlref.conformance.evidence.functions.hypothesis_inputs import sharing_hypothesis
from rlref.conformance.evidence.selection import Selection, read_names
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.targets.environments.environment import MOST_LANES
from rlref.conformance.targets.errors import PortBroke, UsageError
from rlref.conformance.targets.functions.opening import command_port, python_port
from rlref.conformance.targets.target import Target
from rlref.conformance.verdict.known_failures import read_known_failures
from rlref.conformance.verdict.replay import replay_line
from rlref.conformance.verdict.reports.text import as_text
from rlref.conformance.verdict.result import Result
from rlref.conformance.verdict.ruling import Demands, Ruling
from rlref.public.arguments import count, positive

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
    try:
        split = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise UsageError(f"the command cannot be split into words: {error}") from None
    words = [str(word) for word in split or ()]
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
    options = Options(REFERENCE, Selection(only), seed, effort, timeout, progress)
    required = read_names("--require", require)
    known = [] if known_failures is None else read_known_failures(Path(known_failures))
    return judge(Target(words, python, gym, lanes), options, Demands(required, known, strict))


def judge(target: Target, options: Options, demands: Demands) -> Result:
    """Target → evidence → causes → verdict."""
    blank = Result(
        rlref_version=version("rlref"),
        target=target.name,
        seed=options.seed,
        effort=options.effort,
        verdict="broke",
    )
    try:
        # The port stays up while causes are sought and failures are shrunk.
        with gathered(target, options) as evidence:
            options.progress("looking for causes")
            ruling = Ruling(evidence, diagnose(evidence.comparisons, options.model), demands)
            findings = ruling.findings(partial(replay_line, target, options, demands.strict))
    except PortBroke as error:
        return msgspec.structs.replace(blank, breakage=error.breakage)
    return ruling.result(blank, findings, options.selection)


@contextmanager
def gathered(target: Target, options: Options) -> Iterator[Evidence]:
    if target.gym is not None:
        evidence = environment_evidence(target.gym, target.num_envs, options)
        options.selection.require_offered(evidence.offered)
        yield evidence
        return
    if target.command:
        opening = command_port(target.command, options.timeout)
    else:
        opening = python_port(target.python, options.timeout)
    with opening as port, sharing_hypothesis():
        evidence = function_evidence(port, options)
        yield evidence
        if remark := port.finish():
            evidence.notes.append(remark)


def assert_conforms(command: str | Sequence[Word] | None = None, **options: Any) -> Result:
    """`check`, for a test: the report becomes the AssertionError unless the port conforms."""
    __tracebackhide__ = True
    result = check(command, **options)
    if not result.conforms:
        raise AssertionError(f"\n{as_text(result)}")
    return result
