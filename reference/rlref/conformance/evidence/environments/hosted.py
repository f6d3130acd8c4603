"""A flight in a child process, which says `flying` while it gets on, and `landed` at the end."""

import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gymnasium.envs.registration import EnvSpec

from rlref.conformance.evidence.environments.flight import FlightPlan, close, fly_remaining_phases
from rlref.conformance.evidence.environments.journal import Journal
from rlref.conformance.targets.environments.opening import open_env
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.worker import Say, hear, start_worker

HEARTBEAT = 0.05


def fly_hosted(target: str | EnvSpec, plan: FlightPlan, timeout: float, folder: Path) -> None:
    (folder / "orders").write_bytes(pickle.dumps((target, plan)))
    name = target if isinstance(target, str) else target.id
    with start_worker(host_flight, [name, str(folder)], timeout) as channel:
        try:
            while hear(channel, "step() or reset()", timeout) != "landed":
                pass
        except PortBroke as error:
            with Journal(folder) as journal:
                error.request = journal.latest_call()
            raise


def host_flight(arguments: list[str], requests: BinaryIO, replies: BinaryIO, say: Say) -> None:
    folder = Path(arguments[1])
    target, plan = pickle.loads((folder / "orders").read_bytes())
    env = open_env(target, plan.num_envs)
    say("ready")
    with Journal(folder) as journal, heartbeat(journal, say):
        try:
            fly_remaining_phases(env, plan, journal)
        finally:
            journal.save()
        # One that has broken is not closed: a hang here would hide the first breakage.
        journal.begin_call("close()")
        close(env)
        journal.end_call()
    say("landed")


@contextmanager
def heartbeat(journal: Journal, say: Say) -> Iterator[None]:
    """Fall silent only while one call goes on, so that our own planning is never called a hang."""
    done = threading.Event()

    def beat() -> None:
        last_tick = journal.tick
        while not done.wait(HEARTBEAT):
            if journal.tick != last_tick or not journal.is_in_a_call():
                say("flying")
            last_tick = journal.tick

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
