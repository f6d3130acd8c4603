"""Commands that drop no option in silence."""

import itertools
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Exit, Option
from typer.core import TyperCommand, TyperGroup, TyperOption

from rlref.cli.terminal import complain, tolerating_a_closed_pipe
from rlref.conformance.targets.errors import UsageError

PASSED_ON = "rlref.arguments"
Choices = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="A deviation from the reference, such as time-limit=200."),
]


@contextmanager
def tolerating_unread_help() -> Iterator[None]:
    """Help is printed while arguments are parsed, and its reader may have gone."""
    with tolerating_a_closed_pipe(sys.stdout):
        yield
        return
    raise Exit


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with tolerating_unread_help():
            return super().parse_args(ctx, args)


class Command(TyperCommand):
    """Refuses an option that is given two values. Typer would keep the last and say nothing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if takes_one and times > 1:
                raise UsageError(f"{option.opts[0]} takes one value, but was given {times} times")
        with tolerating_unread_help():
            return super().parse_args(ctx, args)


class CommandWithPort(Command):
    """Its last words are a port's command, where an option of ours would go to the port."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, _ = self.make_parser(ctx).parse_args(list(args))
        port = list(values.get("command") or ())
        ours = {name for p in self.get_params(ctx) if isinstance(p, TyperOption) for name in p.opts}

        def our_options_in(words: list[str]) -> str:
            names = (word.partition("=")[0] for word in words)
            return ", ".join(dict.fromkeys(name for name in names if name in ours))

        is_marked = args[: len(args) - len(port)][-1:] == ["--"]
        unmarked = [] if is_marked else list(itertools.takewhile(lambda word: word != "--", port))
        if misplaced := our_options_in(unmarked):
            raise UsageError(
                f"the port would get {misplaced}. Put rlref's options first, then --, then the"
                " port's command with any options of its own: rlref check [OPTIONS] -- COMMAND"
            )
        rest = super().parse_args(ctx, args)
        if alike := our_options_in(port):
            complain(f"the port gets {alike}; rlref reads only options that come before the --")
        return rest


class CommandWithArguments(Command):
    """What follows `--` is a script's, and is kept apart from the command's own words."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[PASSED_ON] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])
