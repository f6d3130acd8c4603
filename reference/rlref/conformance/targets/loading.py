"""Loading a user's Python code by the name that they gave on the command line."""

import ast
import importlib
import importlib.machinery
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from rlref.conformance.targets.errors import PortBroke, UsageError
from rlref.conformance.targets.functions.module import describe


def blame(doing: str, error: BaseException) -> PortBroke:
    summary, frames = describe(error)
    return PortBroke(f"{doing}: {summary}", log=frames)


@contextmanager
def blaming_the_port(doing: str) -> Iterator[None]:
    """Put only calls into the user's code in here, so that no error of ours is taken for theirs."""
    try:
        yield
    except (UsageError, PortBroke):
        raise
    except (Exception, SystemExit) as error:
        raise blame(doing, error) from error


def load_module(name: str) -> ModuleType:
    """A file, if the name is not that of a module."""
    if name.endswith(".py") or not all(part.isidentifier() for part in name.split(".")):
        return load_file(Path(name))
    with blaming_the_port(f"{name} would not load"):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                raise UsageError(
                    f"there is no module named {name} (a Python file ends in .py)"
                ) from None
            raise


def load_file(given: Path) -> ModuleType:
    try:
        is_file = given.is_file()
    except OSError:  # such as a name that is too long
        is_file = False
    if not is_file:
        raise UsageError(f"there is no Python file at {given}")
    path, doing = given.resolve(), f"{given} would not load"
    levels = relative_import_levels(path)
    top = top_package(path, levels)
    sys.path.insert(0, str(path.parent))
    if top is not None:
        sys.path.append(str(top.parent))  # for imports that name the package
    if top is None or not levels:
        return run_file(free_name(given.stem), given, doing)

    package = ".".join([load_package(top, doing), *path.parent.relative_to(top).parts])
    with blaming_the_port(doing):
        parent = importlib.import_module(package)
    if path.stem == "__init__":
        return parent
    name = f"{package}.{path.stem.replace('.', '_')}"
    return sys.modules.get(name) or run_file(name, path, doing)  # its package may have loaded it


def relative_import_levels(path: Path) -> int:
    """How many folders up the file's relative imports reach: 1 for `from . import x`."""
    try:
        tree = ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):  # running it will say what is wrong
        return 0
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


def run_file(name: str, path: Path, doing: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise UsageError(f"there is no Python file at {path}")
    with blaming_the_port(doing):
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module
