"""How the command ends when it is stopped, or when rlref itself fails: never as a verdict.

The package loads this before any library, so it imports only what Python has at hand.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType, TracebackType

OWN_ERROR, INTERRUPTED = 70, 130

signals_received: list[int] = []


def is_the_command() -> bool:
    """Whether this process is `rlref` or `python -m rlref`, and not a program that imports us."""
    program = sys.argv[0] if sys.argv else ""
    if program == "-m":  # as it is until Python has imported the module's package
        return sys.orig_argv[-len(sys.argv)] in ("rlref", "-mrlref")
    return os.path.basename(program) in ("rlref", "rlref.exe", "rlref-script.py")  # noqa: PTH119


def take_charge() -> None:
    open_closed_streams()
    sys.excepthook = leave_after_error
    on_stop(leave_at_once)


def open_closed_streams() -> None:
    """Or the next file that we open would take the place of one, and get what is printed."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, encoding="utf-8")  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def on_stop(handler: Callable[[int, FrameType | None], None]) -> None:
    """A CI server cancels a job with SIGTERM, and a terminal that closes sends SIGHUP."""
    signal.signal(signal.SIGINT, handler)  # even in a script's background job, which starts deaf
    signal.signal(signal.SIGTERM, handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as by nohup
        signal.signal(signal.SIGHUP, handler)


def leave_at_once(*_: object) -> None:
    """For when there is nothing to tidy up. Compiled work in other threads is left behind."""
    on_stop(lambda *_: None)  # or a second signal would say it again
    with suppress(OSError):
        os.write(2, b"rlref: interrupted\n")
    os._exit(INTERRUPTED)


def unwind(number: int, frame: FrameType | None) -> None:
    """Stop as Ctrl-C does, so that processes are ended and drafts are removed on the way out."""
    is_tidying_up = bool(signals_received) and sys.exception() is not None
    signals_received.append(number)
    if not is_tidying_up:  # a terminal and its shell may each send a SIGHUP
        raise KeyboardInterrupt


def explain_own_error(error: BaseException) -> None:
    with suppress(Exception):  # the status must be right even with no memory, or nowhere to write
        sys.__excepthook__(type(error), error, error.__traceback__)
        print("rlref: this is rlref's own error, not a verdict", file=sys.stderr, flush=True)


def leave_after_error(
    kind: type[BaseException], error: BaseException, frames: TracebackType | None
) -> None:
    if isinstance(error, KeyboardInterrupt):
        leave_at_once()
    explain_own_error(error)
    os._exit(OWN_ERROR)
