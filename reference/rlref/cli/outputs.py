"""The output files of one command."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rlref.conformance.targets.errors import UsageError
from rlref.conformance.verdict.saving import Keeping, replacing


def is_standard_output(path: Path | None) -> bool:
    return path in (Path("-"), Path("/dev/stdout"))


@contextmanager
def drafts(
    *paths: Path | None, inputs: Iterable[str | Path] = (), keeping: Mapping[Path, Keeping] = {}
) -> Iterator[list[Path | None]]:
    """A draft for each path that is given. No output may be an input, or another output."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in filter(None, paths):
        if str(path).startswith("--"):
            raise UsageError(f"the option before {path} needs a file name")
        if os.path.realpath(path) in taken:
            raise UsageError(f"cannot write {path}: the command already uses that file")
        taken.add(os.path.realpath(path))
    with ExitStack() as stack:
        yield [
            stack.enter_context(replacing(path, keeping.get(path))) if path else None
            for path in paths
        ]
