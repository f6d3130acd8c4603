"""Generated cases: Hypothesis hunts the edges and shrinks, and a plain sweep covers the middle."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, configuration
from hypothesis import strategies as st
from hypothesis.errors import Flaky

from rlref.conformance.checks.cases import Case, make_case, make_cases, picked_cases
from rlref.conformance.operations import OPERATIONS
from rlref.conformance.operations.operation import Operation
from rlref.conformance.operations.picker import Picker
from rlref.conformance.operations.precision import Precision

MOST_HUNTED = 30
MOST_SHRINKS = 500
# Hypothesis likes to try the constants in whatever modules are loaded. Choosing from a range that
# holds none keeps the cases the same in every process.
FAR_FROM_CONSTANTS = 7**31


class Found(Exception):
    pass


class Enough(BaseException):
    """Not an Exception, so that Hypothesis stops instead of shrinking it."""


@contextmanager
def leaving_no_files() -> Iterator[None]:
    """Hypothesis would otherwise keep a cache in the user's working folder."""
    before: Any = configuration.storage_directory(intent_to_write=False)
    with TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(getattr(before, "path", before))


@lru_cache(maxsize=256)
def choices(most: int) -> st.SearchStrategy[int]:
    return st.integers(FAR_FROM_CONSTANTS, FAR_FROM_CONSTANTS + most)


def hunt(operation: Operation, seed: int, n: int, visit: Callable[[tuple[Any, ...]], None]) -> None:
    @st.composite
    def inputs(draw: st.DrawFn) -> tuple[Any, ...]:
        return operation.pick(Picker(lambda most: draw(choices(most)) - FAR_FROM_CONSTANTS))

    @hypothesis.seed(seed << 32 | zlib.crc32(operation.name.encode()))
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=n,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(inputs())
    def search(picked: tuple[Any, ...]) -> None:
        visit(picked)

    with leaving_no_files():
        search()


@lru_cache(maxsize=2 * len(OPERATIONS))
def generated_cases(
    operation: Operation, precision: Precision, seed: int, effort: int
) -> list[Case]:
    if not operation.sweep:
        return []
    inputs: list[tuple[Any, ...]] = []
    hunt(operation, seed, effort * min(MOST_HUNTED, operation.sweep // 2), inputs.append)
    swept = picked_cases(operation, precision, effort * operation.sweep, f"{seed} {operation.name}")
    return [*make_cases(operation, inputs, precision), *swept]


def shrink(
    operation: Operation, precision: Precision, seed: int, fails: Callable[[Case], bool]
) -> None:
    """Offer `fails` ever simpler cases. It is for the caller to keep the one that it likes best."""
    tries = min(MOST_SHRINKS, 60 + 2 * operation.sweep)  # a small sweep marks a costly operation
    budget = iter(range(tries))

    def visit(picked: tuple[Any, ...]) -> None:
        if next(budget, None) is None:
            raise Enough
        if (case := make_case(operation, picked, precision)) and fails(case):
            raise Found

    # A port that keeps state between requests answers unevenly, which Hypothesis calls flaky.
    with suppress(Found, Enough, Flaky):
        if operation.sweep:
            hunt(operation, seed, tries // 2, visit)
