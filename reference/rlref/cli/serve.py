"""`rlref serve`"""

import sys
from contextlib import suppress


def serve() -> None:
    """Answer the protocol's requests with the reference.

    For example: echo "exact_value 0.5" | rlref serve
    """
    from rlref.conformance.ports import serve as serving

    # A stream of our own, so that nothing is left to write at exit if the reader has gone.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as replies:
        serving.serve(serving.reference_port(), sys.stdin.buffer, replies)
