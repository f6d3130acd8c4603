"""Calls into an environment, and the reading of what they return.

Only what goes wrong here is blamed on the environment.
"""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rlref.conformance.subjects.shared.arrays import as_array
from rlref.conformance.targets.blame import blame
from rlref.conformance.targets.errors import PortBroke


class Monitor(NamedTuple):
    """What the driver is told of each call into the user's code."""

    begin_call: Callable[[str], None]
    end_call: Callable[[], None]
    # What it is, the call, the very object that was returned, and its numbers.
    keep: Callable[[str, str, Any, Any], None]


def without_ones(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


class Calls:
    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.doing = ""
        self.latest: Any = None  # observation, as the environment gave it

    def begin(self, doing: str, call: Callable[[], Any]) -> Any:
        """Make the call. It lasts until `end`, as reading a lazy result may hang or crash too."""
        self.doing = doing
        self.monitor.begin_call(doing)
        try:
            return call()
        except (Exception, SystemExit) as error:
            raise blame("the environment crashed", error) from error

    def end(self) -> None:
        self.monitor.end_call()

    def numbers(self, what: str, value: Any, shape: tuple[int, ...]) -> Any:
        try:
            numbers = as_array(value)
        except Exception as error:
            raise blame(f"{self.doing} gave {what} in a form that NumPy refuses", error) from error
        if numbers.shape != shape and without_ones(numbers.shape) == without_ones(shape):
            numbers = numbers.reshape(shape)
        if numbers.shape != shape or numbers.dtype.kind not in "biuf":
            wanted = f"numbers of shape {shape}" if shape else "a number"
            shown = reprlib.repr(value) if numbers.shape == shape else f"shape {numbers.shape}"
            raise PortBroke(f"{self.doing} gave {what} as {shown}, not {wanted}")
        return numbers

    def number(self, what: str, value: Any) -> Any:
        return value if type(value) in (float, bool) else self.numbers(what, value, ()).item()

    def observations(
        self, value: Any, shape: tuple[int, ...], what: str = "the observation"
    ) -> Any:
        """Their numbers. The object is kept, to see whether it is written to later."""
        if isinstance(value, Mapping) and len(value) == 1:
            (value,) = value.values()
        numbers = self.numbers(what, value, (*shape, 4))
        self.latest = value
        self.monitor.keep(what, self.doing, value, numbers)
        return numbers
