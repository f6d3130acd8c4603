"""Asking an object about itself, when any attribute may be missing or may crash."""

from contextlib import suppress
from typing import Any

from rlref.conformance.targets.blame import blaming_the_port


def attribute(thing: Any, name: str, default: Any = None) -> Any:
    with blaming_the_port(f"the environment crashed when asked for its {name}"):
        return getattr(thing, name, default)


def class_name(env: Any) -> str:
    kind = type(attribute(env, "unwrapped", env))
    return f"{kind.__module__}.{kind.__qualname__}"


def close(env: Any) -> None:
    with suppress(Exception, SystemExit):
        env.close()


def is_a(thing: Any, package: str, name: str) -> bool:
    """Like `isinstance`, for a class whose library we must not import."""
    return any(
        each.__name__ == name and each.__module__.partition(".")[0] == package
        for each in type(thing).__mro__
    )
