"""Loading a user's Python code by the name that they gave on the command line."""

import ast
import importlib
import importlib.machinery
import importlib.util
import re
import sys
from collections.abc import Collection
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from rlref.conformance.targets.blame import blaming_the_port
from rlref.conformance.targets.errors import PortBroke, UsageError
from rlref.conformance.targets.sources.definitions import Program
from rlref.conformance.targets.sources.folders import SUFFIXES
from rlref.conformance.targets.sources.notebooks import read_notebook


class Loaded(NamedTuple):
    module: ModuleType
    place: str  # as the user named it
    tree: ast.Module | None = None  # all of it, if only its definitions were run
    notes: tuple[str, ...] = ()


def load_module(name: str, wanted: Collection[str] | None) -> Loaded:
    """A file, if the name is not that of a module. Of a file, only what `wanted` needs is run."""
    if name.endswith(SUFFIXES) or not all(part.isidentifier() for part in name.split(".")):
        return load_file(Path(name), wanted)
    with blaming_the_port(f"{name} would not load"):
        try:
            return Loaded(importlib.import_module(name), name)
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                raise UsageError(
                    f"there is no module named {name} (a Python file ends in .py)"
                ) from None
            raise


def read_program(path: Path, wanted: Collection[str]) -> tuple[ast.Module, tuple[str, ...]]:
    """With notes on what was left out."""
    if path.suffix != ".ipynb":
        with blaming_the_port(f"{path} would not load"):
            return ast.parse(path.read_bytes(), str(path)), ()
    notebook, notes = read_notebook(path), []
    for number, (source, error) in notebook.broken_cells.items():
        problem = f"cell {number} is not Python: {error.msg}, in its line {error.lineno}"
        if not set(re.findall(r"(?:def|class)\s+(\w+)", source)).isdisjoint(
            Program(notebook.tree).names_read(wanted)
        ):
            raise PortBroke(f"{path} would not load: {problem}")
        notes.append(f"{problem}; it was left out")
    return notebook.tree, tuple(notes)


def load_file(given: Path, wanted: Collection[str] | None) -> Loaded:
    try:
        is_file = given.is_file()
    except OSError:  # such as a name that is too long
        is_file = False
    if not is_file:
        raise UsageError(f"there is no Python file at {given}")
    path, doing = given.resolve(), f"{given} would not load"
    if given.suffix not in SUFFIXES:  # it may be compiled
        sys.path.insert(0, str(path.parent))
        return Loaded(run_file(free_name(given.stem), given, doing), str(given))
    tree, notes = read_program(given, wanted or ())
    code = tree if wanted is None else Program(tree).definitions(wanted)
    levels = relative_import_levels(code)
    top = top_package(path, levels)
    sys.path.insert(0, str(path.parent))
    if top is not None:
        sys.path.append(str(top.parent))  # for imports that name the package
    if top is None or not levels:
        return Loaded(run_file(free_name(given.stem), given, doing, code), str(given), tree, notes)

    package = ".".join([load_package(top, doing), *path.parent.relative_to(top).parts])
    with blaming_the_port(doing):
        parent = importlib.import_module(package)
    if path.stem == "__init__":
        return Loaded(parent, str(given))
    name = f"{package}.{path.stem.replace('.', '_')}"
    # Its package may have loaded it.
    return Loaded(
        sys.modules.get(name) or run_file(name, path, doing, code), str(given), tree, notes
    )


def relative_import_levels(tree: ast.Module) -> int:
    """How many folders up the file's relative imports reach: 1 for `from . import x`."""
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return max((node.level for node in imports), default=0)


def top_package(path: Path, levels: int) -> Path | None:
    """The outermost folder that is a package around the file, or must be one for its imports."""
    top = None
    for level, folder in enumerate(path.parents, 1):
        if level > levels and not (folder / "__init__.py").is_file():
            break
        top = folder
    return top


def free_name(wanted: str) -> str:
    name = wanted.replace(".", "_") or "port"
    while name in sys.modules:
        name += "_port"
    return name


def load_package(folder: Path, doing: str) -> str:
    """Import a folder as a package, with or without an `__init__.py`, and give its name."""
    if str(folder) in getattr(sys.modules.get(folder.name), "__path__", ()):
        return folder.name
    name = free_name(folder.name)
    if (folder / "__init__.py").is_file():
        run_file(name, folder / "__init__.py", doing)
    else:
        spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = importlib.util.module_from_spec(spec)
    return name


class TreeLoader(importlib.machinery.SourceFileLoader):
    """It runs the given statements as the file, and neither reads nor writes a cache."""

    def __init__(self, name: str, path: Path, tree: ast.Module) -> None:
        super().__init__(name, str(path.absolute()))
        self.tree = tree

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.tree, self.path)


def run_file(name: str, path: Path, doing: str, tree: ast.Module | None = None) -> ModuleType:
    loader = None if tree is None else TreeLoader(name, path, tree)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    if spec is None or spec.loader is None:
        raise UsageError(f"there is no Python file at {path}")
    with blaming_the_port(doing):
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module
