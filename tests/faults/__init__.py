"""Faulty ports, each made by the smallest edit to the text of a private copy of the core.

They share no code with the stages that name them, so naming one is a real test.
"""

import builtins
import importlib.util
import math
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType, SimpleNamespace

import msgspec
import numpy as np

from rlref.conformance.subjects.table import OPERATIONS
from rlref.core.cartpole import to_float32

CORE = (
    *("corridor", "corridor_value", "softmax", "reinforce", "reinforce_on_corridor", "cartpole"),
    *("episode", "policy", "annealing", "metropolis", "cross_entropy", "reinforce_on_cartpole"),
)
PUBLIC = ("corridor", "cartpole", "reinforce", "searches", "environments")
EDITABLE = {name: f"rlref.core.{name}" for name in CORE} | {
    name: f"{__name__}.{name}" for name in ("generator", "lanes")
}
COPIED = {*EDITABLE.values(), *(f"rlref.public.{name}" for name in PUBLIC)}


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    clause: str
    cause: str  # the deviation that the gate must give; by default, the one of that name
    edits: tuple[tuple[str, str, str], ...]  # a module, text that stands there once, and new text
    hidden_from_gym: str = ""  # why observations cannot show it, if they cannot
    same_distribution: str = ""  # why a port with its own generator may have it, if one may


@cache
def catalogue():
    return {
        name: msgspec.convert({"name": name, "cause": name, **entry}, Fault)
        for page in sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
        for name, entry in tomllib.loads(page.read_text(encoding="utf-8")).items()
    }


@cache
def source(module):
    return Path(importlib.util.find_spec(module).origin).read_text(encoding="utf-8")


@lru_cache(maxsize=256)
def compiled(module, edits):
    text = source(module)
    for _, old, new in edits:
        if text.count(old) != 1:
            raise LookupError(f"{old!r} stands {text.count(old)} times in {module}")
        text = text.replace(old, new)
    return compile(text, f"<edited {module}>", "exec")


class Copy:
    """The modules, edited and run again so that they import one another's copies."""

    def __init__(self, edits, **names):
        self.edits, self.modules = tuple(edits), {}
        at_hand = {"math": math, "np": np, "to_float32": to_float32, **names}
        self.builtins = vars(builtins) | at_hand | {"__import__": self.import_}

    def import_(self, name, scope, inner_scope, members, level):
        if name == "rlref.core":
            return SimpleNamespace(**{member: self[member] for member in members})
        if name in COPIED:
            return self.load(name)
        return __import__(name, scope, inner_scope, members, level)

    def load(self, name):
        if name not in self.modules:
            module = self.modules[name] = ModuleType(name)
            vars(module)["__builtins__"] = self.builtins
            edits = tuple(edit for edit in self.edits if EDITABLE[edit[0]] == name)
            exec(compiled(name, edits), vars(module))
        return self.modules[name]

    def __getitem__(self, short_name):
        return self.load(EDITABLE[short_name])

    def as_module(self):
        """The public functions of the copy, as a Python port would offer them."""
        members = {"optimal_policy": self["corridor_value"].optimal_policy}
        for name in PUBLIC:
            members |= vars(self.load(f"rlref.public.{name}"))
        return SimpleNamespace(**{name: members[name] for name in OPERATIONS})
