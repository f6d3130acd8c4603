"""Loading a user's Python code by the name that they gave on the command line."""

import importlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from rlref.conformance.errors import PortBroke, UsageError
from rlref.conformance.ports.module import describe


@contextmanager
def blaming_the_port(doing: str) -> Iterator[None]:
    try:
        yield
    except (UsageError, PortBroke):
        raise
    except (Exception, SystemExit) as error:
        summary, frames = describe(error)
        raise PortBroke(f"{doing}: {summary}", log=frames) from error


def load_module(name: str) -> ModuleType:
    """A file, if the name is not that of a module."""
    with blaming_the_port(f"{name} would not load"):
        if name.endswith(".py") or not all(part.isidentifier() for part in name.split(".")):
            return load_file(Path(name))
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                raise UsageError(
                    f"there is no module named {name} (a Python file ends in .py)"
                ) from None
            raise


def load_file(path: Path) -> ModuleType:
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_port"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise UsageError(f"there is no Python file at {path}")
    sys.path.insert(0, str(path.resolve().parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
