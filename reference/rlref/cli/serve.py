"""`rlref serve`"""

from rlref.conformance.targets.errors import UsageError


def serve() -> None:
    """Answer the protocol's requests with the reference.

    For example: echo "exact_value 0.5" | rlref serve
    """
    from rlref.conformance.targets.functions import serve as serving

    # Streams of our own, so that nothing is left to write at exit if the reader has gone.
    try:
        with open(0, "rb") as requests, open(1, "wb", closefd=False) as replies:
            serving.serve(serving.reference_port(), requests, replies)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise UsageError(f"cannot read a request or write a reply: {error.strerror}") from None
