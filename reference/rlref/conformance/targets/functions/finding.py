"""Which of a user's functions is which operation."""

import difflib
import inspect
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from msgspec import Struct

from rlref.conformance.subjects.shared.stages import Function
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.blame import blaming_the_port
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.targets.functions.signatures import Adapted, is_required

PRECISION = "RLREF_PRECISION"


class Uses(Struct, frozen=True):
    """What `--use` gave: each operation with a name, which may be dotted."""

    pairs: tuple[tuple[str, str], ...] = ()
    are_optional: bool = False  # as for many files, of which only some have each name

    def names_for(self, operation: str) -> list[str]:
        given = [name for each, name in self.pairs if each == operation]
        return [*given, operation] if self.are_optional or not given else given

    @property
    def wanted(self) -> set[str]:
        """The names at the top of a file that a check may read."""
        names = (name for operation in OPERATIONS for name in self.names_for(operation))
        return {PRECISION, "__getattr__", *(name.partition(".")[0] for name in names)}


NO_USES = Uses()


def read_uses(texts: str | Iterable[str], are_optional: bool = False) -> Uses:
    pairs = []
    for text in [texts] if isinstance(texts, str) else texts:
        operation, _, name = (part.strip() for part in text.partition("="))
        if not all(part.isidentifier() for part in name.split(".")):
            raise UsageError(f"write --use OPERATION=NAME, not {text[:80]!r}")
        if operation not in OPERATIONS:
            near = (
                [name] if name in OPERATIONS else difflib.get_close_matches(operation, OPERATIONS)
            )
            hint = f"; did you mean {near[0]}=…?" if near else ""
            raise UsageError(f"--use: {operation[:80]!r} is not an operation{hint}")
        pairs.append((operation, name))
    return Uses(tuple(pairs), are_optional)


def member(module: object, name: str) -> Function | None:
    """A method that is named through its class is that of a new object."""
    *path, last = name.split(".")
    owner: Any = reduce(lambda thing, part: getattr(thing, part, None), path, module)
    is_a_method = inspect.isfunction(inspect.getattr_static(owner, last, None))
    if path and inspect.isclass(owner) and is_a_method:
        if any(map(is_required, inspect.signature(owner).parameters.values())):
            raise UsageError(
                f"{name} is a method, and its class needs arguments: make an object in the file,"
                f" such as `mine = {path[-1]}(...)`, and use mine.{last}"
            )
        with blaming_the_port(f"{path[-1]}() would not load"):
            owner = owner()
    found = getattr(owner, last, None)
    return found if callable(found) else None


def find_functions(module: object, uses: Uses, names: Sequence[str]) -> dict[str, Adapted]:
    """`names` are all that the module defines, loaded or not."""
    found = {}
    for operation in OPERATIONS.values():
        tried = uses.names_for(operation.name)
        for name in tried:
            if function := member(module, name):
                found[operation.name] = Adapted(operation, name, function)
                break
        else:
            if not uses.are_optional and tried != [operation.name]:
                near = difflib.get_close_matches(tried[0], names, n=1)
                hint = f"; did you mean {near[0]}?" if near else ""
                raise UsageError(f"--use: the port has no function named {tried[0]}{hint}")
    return found
