"""Ports in the styles that people write, each of which a test may edit."""

from pathlib import Path
from types import ModuleType

STYLES = ("tutorial", "by_hand", "generator_methods")
# A generator that nothing can watch, as every port in another language has.
PRIVATE = (
    "    return random.random()\n",
    "    return _private()\n\n\n_private = random.Random(0).random\n",
)


def source(style, *edits):
    text = Path(__file__).with_name(f"{style}.py").read_text("utf-8")
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def port(style, *edits):
    module = ModuleType(style)
    exec(source(style, *edits), vars(module))
    return module
