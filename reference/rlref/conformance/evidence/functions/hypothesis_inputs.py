"""Inputs chosen by Hypothesis, which runs in a child process. `hypothesis_worker.py` says why."""

import json
import os
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from rlref.conformance.subjects.shared.inputs import Inputs, InputSource
from rlref.conformance.subjects.shared.operation import Operation

T = TypeVar("T")


class Abandoned(Exception):
    """Hypothesis gave up an example halfway, as it may while it shrinks."""


class HypothesisWorker:
    """The child process."""

    def __init__(self) -> None:
        variables = {k: v for k, v in os.environ.items() if not k.startswith("HYPOTHESIS_")}
        variables["HYPOTHESIS_NO_PLUGINS"] = "1"
        # No folder can be made there, and Hypothesis does without its caches when it cannot write.
        variables["HYPOTHESIS_STORAGE_DIRECTORY"] = os.devnull
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-W",
                "ignore",
                Path(__file__).with_name("hypothesis_worker.py"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            start_new_session=True,  # Ctrl-C is for us to answer
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)
        self.last_reply: Any = None

    def ask(self, message: object) -> Any:
        with suppress(OSError):  # a child that has gone is noticed below
            self.requests.write(json.dumps(message).encode() + b"\n")
            self.requests.flush()
        if not (line := self.replies.readline()):
            raise RuntimeError(f"the process that runs Hypothesis ended: {self.process.wait()}")
        self.last_reply = json.loads(line)
        return self.last_reply

    def draw(self, strategy: str, low: float, high: float) -> Any:
        if self.ask([strategy, low, high]) in ("begin", "done"):
            raise Abandoned
        return self.last_reply

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.replies.close()
        with suppress(OSError):
            self.requests.close()


class Spare(threading.local):
    """Starting a worker takes longer than a small search, so each thread keeps a spare."""

    worker: HypothesisWorker | None = None
    is_wanted = False


SPARE = Spare()


@contextmanager
def sharing_hypothesis() -> Iterator[None]:
    """The searches within this take turns with one child process, which is gone afterwards."""
    SPARE.is_wanted = True
    try:
        yield
    finally:
        worker, SPARE.worker, SPARE.is_wanted = SPARE.worker, None, False
        if worker:
            worker.close()


class HypothesisSource(InputSource):
    """Hypothesis is told the true bounds of each choice, so that it can try their edges."""

    def __init__(self, worker: HypothesisWorker) -> None:
        self.worker = worker
        super().__init__(lambda most: self.integer(0, most))

    def integer(self, low: int, high: int) -> int:
        return int(self.worker.draw("integers", low, high))

    def among(self, *options: T) -> T:
        return options[int(self.worker.draw("sampled_from", 0, len(options) - 1))]

    def between(self, low: float, high: float) -> float:
        return float(self.worker.draw("floats", low, high))

    def around_zero(self, bound: float) -> float:
        return self.between(-bound, bound)


def search(
    operation: Operation, seed: int, examples: int, most_calls: int, fails: Callable[[Inputs], bool]
) -> None:
    """Offer `fails` up to `examples` inputs, and after a failure ever simpler ones."""
    own_seed = seed << 32 | zlib.crc32(operation.name.encode())
    worker, SPARE.worker = SPARE.worker or HypothesisWorker(), None
    try:
        worker.ask({"seed": own_seed, "examples": examples, "most_calls": most_calls})
        while worker.last_reply == "begin":
            try:
                inputs = operation.any_inputs(HypothesisSource(worker))
            except Abandoned:
                continue
            worker.ask(["failed" if fails(inputs) else "passed"])
    except BaseException:
        worker.close()
        raise
    if SPARE.is_wanted:
        SPARE.worker = worker
    else:
        worker.close()
