"""Printing that survives a closed pipe and an ASCII locale, and progress for a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO


def show(text: str = "", stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # the reader has seen enough; the exit status still stands
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(message: str) -> None:
    show(f"rlref: {' '.join(message.split())}", sys.stderr)


@contextmanager
def progress_bar(doing: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield a function that takes how much more is done, or what is being done now."""
    if not sys.stderr.isatty():
        yield lambda news: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total)

        def update(news: int | str) -> None:
            if isinstance(news, str):
                bar.update(task, description=news)
            else:
                bar.advance(task, news)

        yield update
