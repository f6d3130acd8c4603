"""A program that runs Hypothesis for `hypothesis_inputs.py`, and knows nothing of rlref.

Hypothesis has settings, a home folder and a current test for the whole process, seeds the global
generators, and draws the constants that it finds in loaded modules. In a process of its own it can
neither disturb the caller nor be swayed by the caller. So this file imports nothing of ours, and
holds no number.

Each line is JSON. A search goes like this:

    in   {"seed": ..., "examples": ..., "most_calls": ...}
    out  "begin"                                for each example, or "done" after the last
    in   ["integers", low, high]                or "floats" or "sampled_from", any number of times
    out  the value                              or "begin" or "done", if the example is abandoned
    in   ["passed"] or ["failed"]
"""

import json
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Flaky


class Failed(Exception):
    pass


class Enough(BaseException):
    """Not an Exception, so that Hypothesis stops instead of shrinking it."""


def send(message: object) -> None:
    try:
        print(json.dumps(message), flush=True)
    except OSError:  # the caller has gone
        os._exit(0)


def receive() -> Any:
    if not (line := sys.stdin.readline()):  # the caller has gone
        os._exit(0)
    return json.loads(line)


@cache
def strategy(kind: str, low: Any, high: Any) -> st.SearchStrategy[float]:
    if kind == "integers":
        return st.integers(low, high)
    if kind == "floats":
        return st.floats(low, high)
    return st.sampled_from(range(low, high + 1))


@st.composite
def example_fails(draw: st.DrawFn) -> bool:
    send("begin")
    while (message := receive()) not in (["passed"], ["failed"]):
        send(draw(strategy(*message)))
    return bool(message == ["failed"])


def search(seed: int, examples: int, most_calls: int) -> None:
    calls = 0

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),  # on a CI server another would be loaded
        max_examples=examples,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(example_fails())
    def test(failed: bool) -> None:
        nonlocal calls
        calls += 1
        if calls == most_calls:
            raise Enough
        if failed:
            raise Failed

    # A port that keeps state between requests answers unevenly, which Hypothesis calls flaky.
    with suppress(Failed, Enough, Flaky):
        test()


if __name__ == "__main__":
    while True:
        search(**receive())
        send("done")
