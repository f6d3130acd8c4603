"""`rlref audit`"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

from rlref.cli.parsing import PASSED_ON
from rlref.cli.reporting import Paths, reporting, views_of_many, views_of_one


# fmt: off
def audit(
    context: Context,
    scripts: Annotated[list[str], Argument(metavar="SCRIPT... [-- ARGUMENTS]", show_default=False,
        help="Training scripts, notebooks, or folders of them.")],
    strict: Annotated[bool, Option("--strict", help="Fail on harmless slips too.")] = False,
    seed: Annotated[int, Option(help="Seed the generators that the script leaves alone.")] = 0,
    timeout: Annotated[float, Option(metavar="SECONDS", help="How long a script may run.")] = 60,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write a JSON report.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write a JUnit one.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write a Markdown one.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each file.")] = None,
) -> None:
    # fmt: on
    """Say what a REINFORCE training script computes, and whether it is right.

    It runs unedited for a few updates, and changes no file. Exit status: 0 sound, 1 a bug, 2 wrong
    usage, 3 the script broke, 4 undecided.
    """
    from rlref.auditing import running
    from rlref.conformance.targets.sources.folders import files_named, is_a_folder_of_files

    arguments = context.meta[PASSED_ON]
    options: dict[str, Any] = {
        "arguments": arguments,
        "strict": strict,
        "seed": seed,
        "timeout": timeout,
    }
    paths, inputs = Paths(json, junit, markdown, csv), [*files_named(scripts), *arguments]
    if len(scripts) > 1 or is_a_folder_of_files(scripts[0]):
        judge = partial(running.audit_all, scripts, **options)
        raise Exit(reporting(judge, views_of_many(), paths, inputs))
    judge_one = partial(running.audit, scripts[0], **options)
    raise Exit(reporting(lambda progress: judge_one(), views_of_one(), paths, inputs))
