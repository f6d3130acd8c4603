"""Judging many Python files at once, each in a process of its own."""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from typing import Any

import psutil

from rlref.conformance import gate
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.targets.functions.finding import read_uses
from rlref.conformance.targets.sources.folders import files_named
from rlref.conformance.verdict.marks import Mark, Marks
from rlref.conformance.verdict.result import Result

Judge = Callable[[str], Result]


def check_file(file: str, **options: Any) -> Result:
    return gate.check(python=file, **options)


def mark(judge: Judge, file: str) -> Mark:
    try:
        return Mark.of(file, judge(file))
    except UsageError as error:
        return Mark(file, "wrong usage", problem=str(error))
    except Exception:  # the other files still deserve their verdicts
        return Mark(file, "error in rlref", problem=traceback.format_exc())


def mark_all(
    names: Sequence[str],
    *,
    use: Iterable[str] = (),
    progress: Callable[[str], None] = lambda doing: None,
    **options: Any,
) -> Marks:
    """`options` are those of `check`."""
    if options.get("accept"):
        raise UsageError("--accept writes one port's deviations, so it takes one file")
    options["use"] = read_uses(use, are_optional=True)
    return marks_of(partial(check_file, **options), names, progress)


def marks_of(judge: Judge, names: Sequence[str], progress: Callable[[str], None]) -> Marks:
    marks = on_all_cores(partial(mark, judge), files_named(names), progress)
    if len(marks) > 1 and len({each.problem for each in marks}) == 1 and marks[0].problem:
        raise UsageError(marks[0].problem)  # it is the options that are wrong
    return Marks(files=tuple(marks))


def on_all_cores(
    job: Callable[[str], Mark], files: Sequence[str], progress: Callable[[str], None]
) -> list[Mark]:
    with pool(min(len(files), usable_cores())) as executor:
        futures = [executor.submit(stoppable, job, file) for file in files]
        for n, _ in enumerate(as_completed(futures), 1):
            progress(f"{n} of {len(files)} files")
        return [future.result() for future in futures]


def usable_cores() -> int:
    affinity = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has none
    return len(affinity()) if affinity else os.cpu_count() or 1


@contextmanager
def pool(size: int) -> Iterator[ProcessPoolExecutor]:
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(size, context, initializer=leave_stopping_to_the_parent)
    try:
        yield executor
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def leave_stopping_to_the_parent() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def stoppable(job: Callable[[str], Mark], file: str) -> Mark:
    """When the pool is stopped, the job first ends the processes that it has started."""

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, unwind)
    try:
        return job(file)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
