"""Refusing what the overlay has not redirected: writes, connections and other programs.

Python's audit hook covers Python code everywhere. On Linux, Landlock covers compiled code too.
"""

import ctypes
import os
import socket
import struct
import sys
from pathlib import Path
from typing import Any

from rlref.auditing.watching.files import WRITING, real_getcwd

REFUSAL = "an audit allows no"
QUIET_LIBRARIES = {
    "WANDB_MODE": "disabled",
    "COMET_MODE": "offline",
    "NEPTUNE_MODE": "debug",
    "CLEARML_OFFLINE_MODE": "1",
    "SWANLAB_MODE": "disabled",
    "MPLBACKEND": "Agg",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
}
# By event, which of its arguments are paths that it changes.
CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate"), (0,)),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "sqlite3.connect"), (0,)),
    **dict.fromkeys(("os.rename", "os.link"), (0, 1)),
    "os.symlink": (1,),
}
PROGRAMS = {"subprocess.Popen", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"}
NETWORK = {"socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo"}

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
NO_NEW_PRIVILEGES, PATH_BENEATH, ASK_FOR_THE_VERSION = 38, 1, 1
# By Landlock's version: every way of writing that it knows, and from version 4 TCP as well.
WRITES = {1: 0b1_1111_1111_0010, 2: 0b11_1111_1111_0010, 3: 0b111_1111_1111_0010}
TCP = 0b11


def refuse_in_python(scratch: Path) -> None:
    def is_ours(given: Any) -> bool:
        if isinstance(given, int) or given == ":memory:":
            return True
        path = Path(os.path.normpath(Path(real_getcwd(), os.fsdecode(given))))
        return path.is_relative_to(scratch) or path.is_relative_to("/dev") or given == os.devnull

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in PROGRAMS or event in NETWORK:
            is_local = getattr(arguments[0], "family", None) == getattr(socket, "AF_UNIX", -1)
            if not is_local:
                raise PermissionError(f"{REFUSAL} other program and no network")
        places = (0,) if event == "open" and arguments[2] & WRITING else CHANGES.get(event, ())
        if not all(is_ours(arguments[place]) for place in places):
            raise PermissionError(f"{REFUSAL} change to {arguments[places[-1]]}")

    os.system = lambda command: 0
    sys.addaudithook(hook)


def refuse_in_the_kernel(scratch: Path) -> None:
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    version = libc.syscall(CREATE_RULESET, None, 0, ASK_FOR_THE_VERSION)
    if version < 1:
        return
    writes = WRITES[min(version, max(WRITES))]
    handled = struct.pack("=QQ", writes, TCP) if version >= 4 else struct.pack("=Q", writes)
    ruleset = libc.syscall(CREATE_RULESET, handled, len(handled), 0)
    for folder in scratch, "/dev":
        opened = os.open(folder, os.O_PATH)
        libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", writes, opened), 0)
        os.close(opened)
    libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    libc.syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
