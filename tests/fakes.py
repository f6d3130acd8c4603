"""Small ports for tests of the gate itself."""

import sys
from pathlib import Path
from types import SimpleNamespace

from tests.faults import Copy, catalogue

ROOT = Path(__file__).parents[1]
RLREF = [sys.executable, "-m", "rlref"]


def fake(how, *more):
    return [
        sys.executable,
        "-S",
        str(ROOT / "tests/conformance/fake_port.py"),
        how,
        *map(str, more),
    ]


def edited(*faults):
    """A copy of the core with these faults, each a name in the catalogue or an edit."""
    edits = [[fault] if isinstance(fault, tuple) else catalogue()[fault].edits for fault in faults]
    return Copy([edit for group in edits for edit in group])


def partial_port(functions, *faults):
    everything = edited(*faults).as_module()
    return SimpleNamespace(**{name: getattr(everything, name) for name in functions.split()})


def summary(result):
    return [
        (f.status, f.clause, *(cause.line or cause.name for cause in f.causes))
        for f in result.findings
    ]
