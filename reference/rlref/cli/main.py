"""The `rlref` command, and its exit status."""

import gc
import sys
from typing import Annotated, NoReturn

import typer

from rlref.cli import audit, check, demo, ending, export, serve, study
from rlref.cli.parsing import Command, CommandWithArguments, CommandWithPort, Group
from rlref.cli.terminal import complain, show
from rlref.conformance.targets.errors import PortBroke, UsageError

WRONG_USAGE, BROKE = 2, 3

app = typer.Typer(cls=Group, add_completion=False, rich_markup_mode=None)
app.command(cls=CommandWithPort, context_settings={"allow_interspersed_args": False})(check.check)
app.command(cls=CommandWithArguments)(audit.audit)
app.command(cls=Command)(serve.serve)
app.command(cls=Command)(export.export)
app.add_typer(demo.app, name="demo")
app.add_typer(study.app, name="study")


@app.callback(invoke_without_command=True)
def rlref(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Ground truth for classic reinforcement-learning algorithms, and a gate for their ports."""
    if version and context.invoked_subcommand:
        raise UsageError(f"--version goes alone, not with {context.invoked_subcommand}")
    if version:
        from importlib import metadata

        show(f"rlref {metadata.version('rlref')}")
    elif not context.invoked_subcommand:
        context.fail("Missing command.")


def as_typed(message: str, arguments: list[str]) -> str:
    """The message, with the Python argument that it starts with named as its option."""
    name, _, rest = message.partition(" ")
    option = f"--{name.replace('_', '-')}"
    return (
        f"{option} {rest}" if option in [word.partition("=")[0] for word in arguments] else message
    )


def invoke(arguments: list[str]) -> int:
    # Calling `app` would end some errors with status 1, which is a verdict.
    command = typer.main.get_command(app)
    try:
        with command.make_context("rlref", list(arguments)) as context:
            command.invoke(context)
    except typer.Exit as chosen:
        return chosen.exit_code
    return 0


def explain(error: BaseException, arguments: list[str]) -> int:
    """Say what went wrong, and give the exit status."""
    if isinstance(error, typer.TyperException):
        path = getattr(getattr(error, "ctx", None), "command_path", "rlref")
        complain(f"{error.format_message()} (see {path} --help)")
        return WRONG_USAGE
    if isinstance(error, UsageError | PortBroke):
        complain(as_typed(str(error), arguments))
        return WRONG_USAGE if isinstance(error, UsageError) else BROKE
    ending.explain_own_error(error)
    return ending.OWN_ERROR


def run(arguments: list[str]) -> int:
    try:
        return invoke(arguments)
    except BaseException as error:
        # A library that is stopped as it loads may turn the KeyboardInterrupt into another error.
        if isinstance(error, KeyboardInterrupt) or ending.signals_received:
            return ending.INTERRUPTED
        return explain(error, arguments)


def main() -> NoReturn:
    gc.freeze()  # sweeping the imported libraries, above all at exit, is a tenth of a short command
    ending.take_charge()
    ending.on_stop(ending.unwind)
    status = run(sys.argv[1:] or ["--help"])
    ending.on_stop(ending.leave_at_once)
    if ending.signals_received:
        ending.leave_at_once()
    sys.exit(status)
