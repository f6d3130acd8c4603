"""`rlref serve`"""

from contextlib import suppress


def serve() -> None:
    """Answer the protocol's requests with the reference.

    For example: echo "exact_value 0.5" | rlref serve
    """
    from rlref.conformance.ports import serve as serving

    # Streams of our own, so that nothing is left to write at exit if the reader has gone.
    with (
        suppress(BrokenPipeError),
        open(0, "rb") as requests,
        open(1, "wb", closefd=False) as replies,
    ):
        serving.serve(serving.reference_port(), requests, replies)
