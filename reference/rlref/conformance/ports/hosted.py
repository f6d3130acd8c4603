"""A Python port in a child process, where it speaks the protocol like any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from rlref.conformance.ports.hosting import Say, start_host
from rlref.conformance.ports.loading import load_module
from rlref.conformance.ports.module import ModulePort
from rlref.conformance.ports.process import ProcessPort
from rlref.conformance.ports.serve import serve


@contextmanager
def hosted_module(name: str, timeout: float) -> Iterator[ProcessPort]:
    with start_host(host_module, [name], timeout) as channel:
        yield ProcessPort(channel, timeout, advice="")


def host_module(arguments: list[str], requests: BinaryIO, replies: BinaryIO, say: Say) -> None:
    port = ModulePort(load_module(arguments[0]))
    say("ready")
    serve(port, requests, replies)
