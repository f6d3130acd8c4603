"""`rlref check`"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rlref.cli.outputs import drafts, is_standard_output
from rlref.cli.parsing import Choices
from rlref.cli.stopwatch import Stopwatch
from rlref.cli.summaries import is_shared
from rlref.cli.terminal import progress_bar, show
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.verdict.saving import writing


# fmt: off
def check(
    command: Annotated[list[str] | None, Argument(metavar="-- COMMAND", show_default=False,
        help="A program that speaks the protocol.")] = None,
    gym: Annotated[str | None, Option(metavar="ID",
        help="A CartPole: a Gymnasium id, FILE.py:factory or module:factory.")] = None,
    python: Annotated[str | None, Option(metavar="FILE",
        help="A Python file or module with the reference's function names.")] = None,
    only: Annotated[list[str] | None, Option(metavar="NAMES",
        help="Check only these clauses or operations.")] = None,
    require: Annotated[list[str] | None, Option(metavar="NAMES",
        help="Fail if the port leaves out these clauses or operations, or 'all'.")] = None,
    strict: Annotated[bool, Option("--strict", help="Fail on SHOULD clauses too.")] = False,
    known_failures: Annotated[Path | None, Option(metavar="FILE",
        help="Hold the port to exactly the deviations listed here.")] = None,
    accept: Annotated[bool, Option("--accept",
        help="Write each choice and named bug to the known-failures file.")] = False,
    choice: Choices = None,
    seed: Annotated[int, Option(help="Choose other generated cases and samples.")] = 0,
    effort: Annotated[int, Option(help="Multiply the cases and samples, by 1 to 50.")] = 1,
    timeout: Annotated[float | None, Option(metavar="SECONDS",
        help="How long to wait for one reply; 10 by default.")] = None,
    num_envs: Annotated[int | None, Option(help="With --gym: make a vector environment.")] = None,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write a JSON report.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write a JUnit one.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE",
        help="Write a Markdown one, after any other text in FILE.")] = None,
) -> None:
    # fmt: on
    """Judge a port.

    Exit status: 0 conforms, 1 does not, 2 wrong usage, 3 the port broke, 4 undecided, 70 an
    error in rlref itself. A report's FILE may be - for standard output.
    """
    from rlref.conformance import gate
    from rlref.conformance.verdict.reports.files import as_json, as_junit, as_markdown
    from rlref.conformance.verdict.reports.text import as_text

    stopwatch = Stopwatch()
    reports: dict[Callable[..., str], Path | None] = {
        as_json: json,
        partial(as_junit, seconds=stopwatch.seconds): junit,
        as_markdown: markdown,
    }
    piped = [view for view, path in reports.items() if is_standard_output(path)]
    if len(piped) > 1:
        raise UsageError("only one report can go to standard output")
    files = {view: path for view, path in reports.items() if view not in piped}
    code = python or (gym or "").rpartition(":")[0]
    module_file = f"{code.replace('.', '/')}.py"
    inputs = filter(None, [known_failures, code, module_file, *(command or ())])
    keeping = {markdown: is_shared} if markdown else {}
    with (
        drafts(*files.values(), inputs=inputs, keeping=keeping) as opened,
        progress_bar("starting") as progress,
    ):
        result = gate.check(
            command,
            python=python,
            gym=gym,
            only=only or (),
            require=require or (),
            strict=strict,
            known_failures=known_failures,
            choices=choice or (),
            accept=accept,
            seed=seed,
            effort=effort,
            timeout=timeout,
            num_envs=num_envs,
            progress=stopwatch.watching(progress),
        )
        stopwatch.note("")
        for (view, path), draft in zip(files.items(), opened, strict=True):
            if draft:
                with writing(path), draft.open("a", encoding="utf-8") as file:
                    file.write(view(result))
    for view in piped:
        show(view(result).rstrip())
    show(as_text(result).rstrip(), sys.stderr if piped else sys.stdout)
    raise Exit(result.exit_status)
