"""The scripts and notebooks that some names stand for."""

import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rlref.conformance.targets.errors import UsageError

SUFFIXES = ".py", ".ipynb"
MOST_FILES = 2000


def is_a_folder_of_files(name: str) -> bool:
    """The bare name of a package is a module's name."""
    is_a_package = name.isidentifier() and Path(name, "__init__.py").is_file()
    return bool(name) and os.path.isdir(name) and not is_a_package  # noqa: PTH112


def is_clutter(path: Path) -> bool:
    """Checkpoints, caches, what macOS puts in a zip file, and installed libraries."""
    is_an_environment = (path / "pyvenv.cfg").exists()
    return path.name.startswith((".", "__")) or path.name == "node_modules" or is_an_environment


def files_in(folder: Path) -> Iterator[Path]:
    try:
        paths = [path for path in sorted(folder.iterdir()) if not is_clutter(path)]
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from files_in(path)
        elif path.suffix in SUFFIXES:
            yield path


def files_named(names: Sequence[str]) -> list[str]:
    files: list[str] = []
    for name in names:
        if not is_a_folder_of_files(name):
            files.append(name)
        elif found := list(itertools.islice(files_in(Path(name)), MOST_FILES + 1)):
            files += map(str, found)
        else:
            raise UsageError(f"{name} holds no .py or .ipynb file")
    if len(files) > MOST_FILES:
        raise UsageError(f"that is more than {MOST_FILES:,} files; name fewer")
    return list(dict.fromkeys(files))
