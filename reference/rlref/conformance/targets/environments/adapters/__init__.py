"""One file for each kind of environment. Every `Environment` in this folder is found by itself."""

import importlib
import inspect
import pkgutil

from rlref.conformance.targets.environments.environment import Environment


def adapters() -> list[type[Environment]]:
    """The general ones last."""
    names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    found = dict.fromkeys(
        member
        for member in members
        if inspect.isclass(member)
        and issubclass(member, Environment)
        and not inspect.isabstract(member)
    )
    return sorted(found, key=lambda adapter: adapter.is_general)
