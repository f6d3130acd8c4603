"""`rlref export`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rlref.cli.outputs import replacing, writing
from rlref.cli.terminal import show
from rlref.conformance.subjects.shared.clauses import SPEC
from rlref.conformance.targets.errors import UsageError


def export(
    name: Annotated[str, Argument(metavar="DIR", help="Where to write; made if need be.")],
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Write the clauses, guide, schemas, vectors and example ports to a folder."""
    if not name:
        raise UsageError("DIR is empty; use . for the current folder")
    folder = Path(name)
    files = {folder / path.relative_to(SPEC): path for path in SPEC.rglob("*") if path.is_file()}
    with writing(folder):
        wanted = {
            target: content
            for target, source in sorted(files.items())
            for content in [source.read_bytes()]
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
