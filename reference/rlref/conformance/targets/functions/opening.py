"""Starting a port that is a command or Python code, and seeing that it is put away."""

import os
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from rlref.conformance.targets.channel import Channel
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.targets.functions.finding import Uses
from rlref.conformance.targets.functions.model_port import ModelPort
from rlref.conformance.targets.functions.module import ModulePort
from rlref.conformance.targets.functions.process import ProcessPort
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.functions.worker_port import WorkerPort
from rlref.conformance.targets.worker import DEFAULT_TIMEOUT

# Code in the caller's process shares its global generators, which a check seeds and watches.
ONE_AT_A_TIME = threading.RLock()


@contextmanager
def command_port(command: Sequence[str], timeout: float | None) -> Iterator[Supervisor]:
    # Last on the path, so that `rlref serve` is found even where its environment is not activated.
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    port = ProcessPort(lambda: Channel(command, {"PATH": path}), timeout or DEFAULT_TIMEOUT)
    with closing(port):
        yield Supervisor(port)


@contextmanager
def python_port(target: Any, uses: Uses, timeout: float | None) -> Iterator[Supervisor]:
    if isinstance(target, str | os.PathLike):
        with closing(WorkerPort(os.fspath(target), uses, timeout or DEFAULT_TIMEOUT)) as hosted:
            yield Supervisor(hosted)
        return
    if timeout is not None:
        raise UsageError(
            "timeout cannot apply to an object, which runs in this process; give its file or its"
            " module's name, or leave timeout out"
        )
    port = target if isinstance(target, ModulePort | ModelPort) else ModulePort(target, uses=uses)
    with ONE_AT_A_TIME, closing(port):
        yield Supervisor(port)
