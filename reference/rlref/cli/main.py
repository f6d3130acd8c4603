"""The `rlref` command, and how it ends."""

import gc
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from rlref.cli import check, demo, export, serve, study
from rlref.cli.terminal import complain, show
from rlref.conformance.errors import PortBroke, UsageError

WRONG_USAGE, BROKE, INTERRUPTED = 2, 3, 130

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command(context_settings={"allow_interspersed_args": False})(check.check)
app.command()(serve.serve)
app.command()(export.export)
app.add_typer(demo.app, name="demo")
app.add_typer(study.app, name="study")


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"rlref {version('rlref')}")
        raise typer.Exit


@app.callback()
def rlref(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version.")
    ] = False,
) -> None:
    """Ground truth for classic reinforcement-learning algorithms, and a gate for their ports."""


def as_typed(message: str, arguments: list[str]) -> str:
    """The message, with the Python argument that it starts with named as its option."""
    name, _, rest = message.partition(" ")
    option = f"--{name.replace('_', '-')}"
    return (
        f"{option} {rest}" if option in [word.partition("=")[0] for word in arguments] else message
    )


def run(arguments: list[str]) -> int:
    try:
        return int(app(arguments, prog_name="rlref", standalone_mode=False) or 0)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        complain(
            f"{error.format_message()} (see {getattr(context, 'command_path', 'rlref')} --help)"
        )
        return WRONG_USAGE
    except (UsageError, PortBroke) as error:
        complain(as_typed(str(error), arguments))
        return WRONG_USAGE if isinstance(error, UsageError) else BROKE
    except OSError as error:  # such as a full disk, which must not read as a verdict
        complain(f"cannot read or write: {error}")
        return WRONG_USAGE
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED


def main() -> NoReturn:
    gc.freeze()  # sweeping the imported libraries, above all at exit, is a tenth of a short command
    # A CI server cancels a job with SIGTERM; it should tidy up just as Ctrl-C does.
    for stop in signal.SIGINT, signal.SIGTERM:  # a script's background job starts deaf to SIGINT
        signal.signal(stop, signal.default_int_handler)
    status = run(sys.argv[1:] or ["--help"])
    if status == INTERRUPTED:
        complain("interrupted")
        os._exit(status)  # compiled work in other threads cannot be stopped, only left behind
    sys.exit(status)
