"""The reference's functions under one roof, as a Python port would offer them."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType, SimpleNamespace

from rlref.conformance.subjects import OPERATIONS

MODULES = (
    *("corridor", "corridor_value", "softmax", "reinforce", "reinforce_on_corridor", "cartpole"),
    *("policy", "annealing", "metropolis", "cross_entropy", "reinforce_on_cartpole"),
)


def gather(load: Callable[[str], ModuleType]) -> SimpleNamespace:
    """Each operation's function, from the modules of the core or of a copy of it."""
    members = {k: v for name in MODULES for k, v in vars(load(f"rlref.core.{name}")).items()}
    return SimpleNamespace(**{name: members[name] for name in OPERATIONS})


REFERENCE = gather(import_module)
