"""`rlref export`"""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rlref.cli.parsing import Choices
from rlref.cli.terminal import show
from rlref.conformance.subjects.shared.clauses import SPEC
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.verdict.saving import replacing, writing


def contents(choices: Sequence[str]) -> dict[str, bytes]:
    paths = (path for path in SPEC.rglob("*") if path.is_file())
    files = {path.relative_to(SPEC).as_posix(): path.read_bytes() for path in paths}
    if choices:
        from rlref.conformance.generated_spec import files_under
        from rlref.conformance.verdict.known_failures import Known, read_choices

        files |= files_under(Known(read_choices(choices)).lines)
    return files


def export(
    name: Annotated[str, Argument(metavar="DIR", help="Where to write; made if need be.")],
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
    choice: Choices = None,
) -> None:
    """Write the clauses, guide, schemas, vectors and example ports to a folder."""
    if not name:
        raise UsageError("DIR is empty; use . for the current folder")
    folder = Path(name)
    files = {folder / name: content for name, content in contents(choice or ()).items()}
    with writing(folder):
        wanted = {
            target: content
            for target, content in sorted(files.items())
            if not (target.is_file() and target.read_bytes() == content)
        }
        clashes = [target for target in wanted if target.exists() or target.is_symlink()]
        if clashes and not force:
            others = f" and {len(clashes) - 1} more" * (len(clashes) > 1)
            raise UsageError(f"{clashes[0]}{others} would be overwritten; --force allows that")
        with ExitStack() as stack:  # every file is drafted before any takes its place
            for target, content in wanted.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(replacing(target)).write_bytes(content)
    show(f"{folder}: wrote {len(wanted)} files; {len(files) - len(wanted)} were already there")
