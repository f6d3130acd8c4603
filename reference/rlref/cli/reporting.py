"""Running a judgement, and sending its reports where they were asked for."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rlref.cli.outputs import drafts, is_standard_output
from rlref.cli.summaries import is_shared
from rlref.cli.terminal import progress_bar, show
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.verdict.saving import writing

View = Callable[[Any], str]


class Paths(NamedTuple):
    json: Path | None
    junit: Path | None
    markdown: Path | None
    csv: Path | None


class Views(NamedTuple):
    text: View
    json: View
    junit: View
    markdown: View
    csv: View


def views_of_one(seconds: Mapping[str, float] = {}) -> Views:
    from rlref.conformance.verdict.marks import Mark, Marks
    from rlref.conformance.verdict.reports import files, tables, text

    return Views(
        text.as_text,
        files.as_json,
        partial(files.as_junit, seconds=seconds),
        files.as_markdown,
        lambda result: tables.as_csv(Marks(files=(Mark.of(result.target, result),))),
    )


def views_of_many() -> Views:
    from rlref.conformance.verdict.reports import files, tables

    return Views(
        tables.as_table,
        files.as_json,
        tables.table_as_junit,
        tables.table_as_markdown,
        tables.as_csv,
    )


def reporting(
    judge: Callable[..., Any], views: Views, paths: Paths, inputs: Sequence[str | Path]
) -> int:
    """`judge` takes `progress`. Returns the exit status of its result."""
    reports = dict(zip(views[1:], paths, strict=True))
    piped = [view for view, path in reports.items() if is_standard_output(path)]
    if len(piped) > 1:
        raise UsageError("only one report can go to standard output")
    files = {view: path for view, path in reports.items() if view not in piped}
    keeping = {paths.markdown: is_shared} if paths.markdown else {}
    with (
        drafts(*files.values(), inputs=inputs, keeping=keeping) as opened,
        progress_bar("starting") as progress,
    ):
        result = judge(progress=progress)
        for (view, path), draft in zip(files.items(), opened, strict=True):
            if draft:
                with writing(path), draft.open("a", encoding="utf-8") as file:
                    file.write(view(result))
    for view in piped:
        show(view(result).removeprefix("\ufeff").rstrip())
    show(views.text(result).rstrip(), sys.stderr if piped else sys.stdout)
    return int(result.exit_status)
