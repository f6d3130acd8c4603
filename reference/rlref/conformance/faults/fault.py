"""A fault, and the private copy of the core that has it."""

import builtins
import importlib.util
import math
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import msgspec
import numpy as np

from rlref.conformance.reference import MODULES, gather
from rlref.conformance.targets.functions.module import ModulePort
from rlref.core.cartpole import to_float32

# A module, some text that stands in it exactly once, and what to put there instead.
Edit = tuple[str, str, str]

COPIED = {name: f"rlref.core.{name}" for name in (*MODULES, "gymnasium_bridge")} | {
    name: f"{__package__}.{name}" for name in ("generator", "lanes")
}


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    clause: str
    advice: str
    edits: tuple[Edit, ...]
    variant: bool = False  # legitimate elsewhere, though it does not conform
    hidden_from_gym: str = ""  # why observations cannot show it, if they cannot
    same_distribution: str = ""  # why a port with its own generator may have it, if one may


@cache
def catalogue() -> dict[str, Fault]:
    return {
        name: msgspec.convert({"name": name, **entry}, Fault)
        for page in sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
        for name, entry in tomllib.loads(page.read_text(encoding="utf-8")).items()
    }


@cache
def source(module: str) -> str:
    spec = importlib.util.find_spec(module)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).read_text(encoding="utf-8")


@lru_cache(maxsize=256)
def compiled(module: str, edits: tuple[Edit, ...]) -> CodeType:
    text = source(module)
    for _, old, new in edits:
        if text.count(old) != 1:
            raise LookupError(f"{old!r} stands {text.count(old)} times in {module}")
        text = text.replace(old, new)
    return compile(text, f"<edited {module}>", "exec")


class Copy:
    """The core's modules, edited and run again so that they import one another's copies."""

    def __init__(self, edits: Iterable[Edit], **names: Any) -> None:
        self.edits = tuple(edits)
        self.modules: dict[str, ModuleType] = {}
        at_hand = {"math": math, "np": np, "to_float32": to_float32, **names}
        self.builtins = vars(builtins) | at_hand | {"__import__": self.import_}

    def import_(self, name: str, *details: Any) -> ModuleType:
        return self.load(name) if name in COPIED.values() else __import__(name, *details)

    def load(self, name: str) -> ModuleType:
        if name not in self.modules:
            module = self.modules[name] = ModuleType(name)
            vars(module)["__builtins__"] = self.builtins
            edits = tuple(edit for edit in self.edits if COPIED[edit[0]] == name)
            exec(compiled(name, edits), vars(module))
        return self.modules[name]

    def __getitem__(self, short_name: str) -> ModuleType:
        return self.load(COPIED[short_name])


@lru_cache(maxsize=32)
def faulty_port(fault: Fault) -> ModulePort:
    copy = Copy(fault.edits)
    return ModulePort(gather(copy.load), own_generator=copy["generator"].Generator)
