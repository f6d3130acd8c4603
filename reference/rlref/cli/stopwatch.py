"""How long a check spends on each operation, from what it says that it is doing."""

import time
from collections.abc import Callable


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.operation, self.since = "", time.perf_counter()

    def note(self, doing: str) -> None:
        """The operation is the last word."""
        now = time.perf_counter()
        self.seconds[self.operation] = self.seconds.get(self.operation, 0) + now - self.since
        self.operation, self.since = doing.rpartition(" ")[2], now

    def watching(self, progress: Callable[[str], None]) -> Callable[[str], None]:
        def report(doing: str) -> None:
            self.note(doing)
            progress(doing)

        return report
