"""A child process for a user's Python code, so that a crash or a hang cannot take the gate down.

It says `ready`, `usage REASON` or `broke REASON`, and then either speaks the protocol for a module,
or flies an environment, saying `flying CALLS` now and then and `landed` once the log is saved.
"""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

from rlref.conformance.errors import PortBroke, UsageError
from rlref.conformance.gym.flight import Flight, FlightPlan, fly
from rlref.conformance.gym.opening import open_env
from rlref.conformance.ports.channel import Channel
from rlref.conformance.ports.loading import load_module
from rlref.conformance.ports.module import ModulePort
from rlref.conformance.ports.process import ProcessPort
from rlref.conformance.ports.serve import serve

# Importing JAX or PyTorch can take far longer than any one reply.
LOADING_ALLOWANCE = 3


@contextmanager
def hosting(arguments: list[str], timeout: float) -> Iterator[Channel]:
    search_path = os.pathsep.join([str(Path.cwd()), *filter(None, sys.path)])
    # -P keeps the user's files from shadowing what rlref imports before it loads their code.
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()", *arguments]
    variables = {"RLREF_PATH": search_path, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"}
    with Channel(command, variables) as channel:
        hear(channel, f"load {arguments[1]}", LOADING_ALLOWANCE * timeout)
        yield channel


def hear(channel: Channel, doing: str, timeout: float) -> str:
    word, _, reason = channel.receive(doing, timeout).partition(" ")
    if word == "usage":
        raise UsageError(reason)
    if word == "broke":
        what, _, request = reason.partition("\t")
        channel.fail(what, request or doing)
    return f"{word} {reason}".strip()


@contextmanager
def hosted_module(name: str, timeout: float) -> Iterator[ProcessPort]:
    with hosting(["python", name], timeout) as channel:
        yield ProcessPort(channel, timeout, advice="")


def hosted_flight(name: str, plan: FlightPlan, timeout: float) -> Flight:
    with TemporaryDirectory() as folder:
        letter = Path(folder, "flight")
        letter.write_bytes(pickle.dumps(plan))
        with hosting(["gym", name, str(letter)], timeout) as channel:
            news = "flying 1"
            while news != "landed":
                news = hear(channel, f"step() or reset(), soon after call {news[7:]}", timeout)
        return cast(Flight, pickle.loads(letter.read_bytes()))


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes for ourselves: whatever the user's code prints goes to its log."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def main() -> None:
    way, name, *rest = sys.argv[1:]
    sys.argv[:], sys.path[:] = [name], os.environ["RLREF_PATH"].split(os.pathsep)
    requests, replies = take_standard_streams()

    def say(line: str) -> None:
        replies.write(line.replace("\n", " ").encode(errors="replace") + b"\n")
        replies.flush()

    try:
        if way == "python":
            port = ModulePort(load_module(name))
            say("ready")
            serve(port, requests, replies)
        else:
            letter = Path(rest[0])
            plan = pickle.loads(letter.read_bytes())
            env = open_env(name, plan.num_envs)
            say("ready")
            letter.write_bytes(pickle.dumps(fly(env, plan, lambda calls: say(f"flying {calls}"))))
            say("landed")
    except UsageError as error:
        say(f"usage {error}")
    except PortBroke as error:
        print(error.log, end="", file=sys.stderr)
        say(f"broke {error.what}" + f"\t{error.request}" * (way == "gym"))
