"""Files that are refused before the work if they cannot be written, and never half written."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rlref.conformance.targets.errors import UsageError

STREAM_FOLDERS = Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd")
# Whether the file that is already at a path is to be added to, and not replaced.
Keeping = Callable[[Path], bool]


@contextmanager
def replacing(path: Path, keeps: Keeping | None = None) -> Iterator[Path]:
    """Yield a draft that takes the place of `path`, or is added to it, if all goes well."""
    with writing(path):
        with suppress(FileNotFoundError):
            path.stat()  # `exists` would take a loop of links for a missing file
        if path.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise UsageError(f"cannot write {path}: it is read-only")
        # /dev/stderr may lead to a log file, which is to be added to and never replaced.
        is_device = path.exists() and (not path.is_file() or path.parent in STREAM_FOLDERS)
        target = path if is_device else path.resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    if is_device:  # such as a pipe, which must be written to and not replaced
        yield path
        return
    try:
        with writing(path):
            draft.touch()
        yield draft
        with writing(path):
            if not target.exists():
                draft.replace(target)
            elif keeps and keeps(target):
                append(target, draft.read_bytes())
            else:
                shutil.copymode(target, draft)
                draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def append(path: Path, text: bytes) -> None:
    """Add all of a paragraph or none. It is done in place, as others may be adding to it too."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(b"\n\n" + text if size else text)
    except BaseException:
        os.truncate(path, size)
        raise


@contextmanager
def writing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
