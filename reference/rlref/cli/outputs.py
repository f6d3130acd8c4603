"""Output files: refused before the work if they cannot be written, and never half written."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rlref.conformance.errors import UsageError

STREAM_FOLDERS = Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd")


def is_standard_output(path: Path | None) -> bool:
    return path in (Path("-"), Path("/dev/stdout"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes the place of `path` if all goes well."""
    try:
        if path.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise UsageError(f"cannot write {path}: it is read-only")
        # /dev/stderr may lead to a log file, which is to be added to and never replaced.
        is_device = path.exists() and (not path.is_file() or path.parent in STREAM_FOLDERS)
        target = path if is_device else path.resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
        if not is_device:
            draft.touch()
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    if is_device:  # such as a pipe, which must be written to and not replaced
        yield path
        return
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def drafts(*paths: Path | None, inputs: Iterable[str | Path] = ()) -> Iterator[list[Path | None]]:
    """A draft for each path that is given. No output may be an input, or another output."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in filter(None, paths):
        if str(path).startswith("--"):
            raise UsageError(f"the option before {path} needs a file name")
        if os.path.realpath(path) in taken:
            raise UsageError(f"cannot write {path}: the command already uses that file")
        taken.add(os.path.realpath(path))
    with ExitStack() as stack:
        yield [stack.enter_context(replacing(path)) if path else None for path in paths]


@contextmanager
def writing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
