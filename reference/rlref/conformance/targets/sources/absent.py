"""A library that is not installed stops a check only if the judged code uses it.

A class may import pygame for a `render` that is never called.
"""

import ast
from collections.abc import Iterator
from typing import Any, NoReturn

from rlref.conformance.targets.sources.statements import bound_in


class Absent:
    def __init__(self, error: ModuleNotFoundError) -> None:
        self.error = error

    def __getattribute__(self, name: str) -> Any:
        if name in ("__class__", "__dict__"):  # asked of anything that a module holds
            return super().__getattribute__(name)
        raise super().__getattribute__("error")

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise super().__getattribute__("error")

    __getitem__ = __bool__ = __iter__ = __float__ = __mul__ = __rmul__ = __call__


def failing_on_use(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
    for alias in node.names:
        one: ast.stmt = ast.Import([alias])
        if isinstance(node, ast.ImportFrom):
            one = ast.ImportFrom(node.module, [alias], node.level)
        (name,) = bound_in(alias)
        absent = f"__import__({__name__!r}, fromlist=['Absent']).Absent(_absence)"
        source = f"try: pass\nexcept ModuleNotFoundError as _absence: {name} = {absent}"
        (guarded,) = ast.parse(source).body
        assert isinstance(guarded, ast.Try)
        guarded.body = [one]
        for each in ast.walk(guarded):
            ast.copy_location(each, node)
        yield guarded
