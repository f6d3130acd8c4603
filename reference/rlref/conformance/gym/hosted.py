"""A flight in a child process, which says `flying CALLS` now and then, and `landed` at the end."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

from rlref.conformance.gym.flight import Flight, FlightPlan, fly
from rlref.conformance.gym.opening import open_env
from rlref.conformance.ports.hosting import Say, hear, start_host


def hosted_flight(name: str, plan: FlightPlan, timeout: float) -> Flight:
    with TemporaryDirectory() as folder:
        letter = Path(folder, "flight")
        letter.write_bytes(pickle.dumps(plan))
        with start_host(host_flight, [name, str(letter)], timeout) as channel:
            news = "flying 1"
            while news != "landed":
                news = hear(channel, f"step() or reset(), soon after call {news[7:]}", timeout)
        return cast(Flight, pickle.loads(letter.read_bytes()))


def host_flight(arguments: list[str], requests: BinaryIO, replies: BinaryIO, say: Say) -> None:
    name, letter = arguments[0], Path(arguments[1])
    plan = pickle.loads(letter.read_bytes())
    env = open_env(name, plan.num_envs)
    say("ready")
    letter.write_bytes(pickle.dumps(fly(env, plan, lambda calls: say(f"flying {calls}"))))
    say("landed")
