"""One watched call: what it is lent, and what it is seen to do."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np


class Loan(NamedTuple):
    """What stands in for a port's randomness. Where a list is empty, the port's own is used."""

    uniforms: Sequence[float] = ()
    normals: Sequence[float] = ()
    starts: Sequence[float] = ()  # uniform draws for the resets of Gymnasium's CartPole
    falls: Sequence[float] = ()  # the step on which each of its episodes is made to fall


class Stream:
    """Numbers handed out in order. After the last come fresh ones, so that no port is stuck."""

    def __init__(self, numbers: Sequence[float], fresh: Callable[[], float]) -> None:
        self.numbers, self.fresh, self.used = numbers, fresh, 0

    def next(self) -> float:
        self.used += 1
        return self.numbers[self.used - 1] if self.used <= len(self.numbers) else self.fresh()

    def take(self, size: Any) -> Any:
        """One number, or an array of them, as NumPy reads `size`."""
        if size is None:
            return self.next()
        return np.reshape([self.next() for _ in range(int(np.prod(size)))], size)


class Watch:
    def __init__(self, loan: Loan, is_float32: bool, fresh: np.random.Generator) -> None:
        self.uniforms = Stream(loan.uniforms, fresh.random)
        self.normals = Stream(loan.normals, fresh.standard_normal)
        self.starts = Stream(loan.starts, fresh.random)
        self.falls = loan.falls
        self.is_float32 = is_float32
        self.rng: object = None  # what the function was given as `rng`, if anything
        self.read_the_rng = False  # through `random` or `uniform`, which a tape can serve
        self.drew_otherwise = False  # through its other methods, or an environment's generator
        self.episodes: list[list[float]] = []  # for each step: the observation, then the action
        self.is_stepping_lanes = False
        self.under_way: dict[object, Any] = {}  # by environment


class Running(threading.local):
    """Other threads are the caller's own, and must not notice that anything is watched."""

    watch: Watch | None = None


RUNNING = Running()


@contextmanager
def running(watch: Watch) -> Iterator[None]:
    RUNNING.watch = watch
    try:
        yield
    finally:
        RUNNING.watch = None
