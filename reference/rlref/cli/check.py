"""`rlref check`"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from rlref.cli.parsing import Choices
from rlref.cli.reporting import Paths, reporting, views_of_many, views_of_one
from rlref.cli.stopwatch import Stopwatch


# fmt: off
def check(
    command: Annotated[list[str] | None, Argument(metavar="-- COMMAND", show_default=False,
        help="A program that speaks the protocol.")] = None,
    gym: Annotated[str | None, Option(metavar="ID",
        help="A CartPole: a Gymnasium id, FILE.py:factory or module:factory.")] = None,
    python: Annotated[list[str] | None, Option(metavar="FILE",
        help="A Python file, notebook or module. Give several, or a folder, for a table.")] = None,
    use: Annotated[list[str] | None, Option(metavar="OPERATION=NAME",
        help="With --python: judge the function NAME as this operation.")] = None,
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
    csv: Annotated[Path | None, Option(metavar="FILE",
        help="Write a table for a spreadsheet, with a row for each file.")] = None,
) -> None:
    # fmt: on
    """Judge a port.

    Exit status: 0 conforms, 1 does not, 2 wrong usage, 3 the port broke, 4 undecided, 70 an
    error in rlref itself. A report's FILE may be - for standard output.
    """
    from rlref.conformance import gate, marking
    from rlref.conformance.targets.sources.folders import files_named, is_a_folder_of_files

    options: dict[str, Any] = {
        "command": command,
        "gym": gym,
        "use": use or (),
        "only": only or (),
        "require": require or (),
        "strict": strict,
        "known_failures": known_failures,
        "choices": choice or (),
        "accept": accept,
        "seed": seed,
        "effort": effort,
        "timeout": timeout,
        "num_envs": num_envs,
    }
    names, stopwatch = python or [], Stopwatch()
    sources = files_named(names) or [(gym or "").rpartition(":")[0]]
    modules = (f"{name.replace('.', '/')}.py" for name in sources)
    inputs = list(filter(None, [known_failures, *sources, *modules, *(command or ())]))
    paths = Paths(json, junit, markdown, csv)

    if len(names) > 1 or any(map(is_a_folder_of_files, names)):
        marked = partial(marking.mark_all, names, **options)
        raise Exit(reporting(marked, views_of_many(), paths, inputs))

    def judge(progress: Callable[[str], None]) -> Any:
        watched = stopwatch.watching(progress)
        result = gate.check(python=next(iter(names), None), progress=watched, **options)
        stopwatch.note("")
        return result

    raise Exit(reporting(judge, views_of_one(stopwatch.seconds), paths, inputs))
