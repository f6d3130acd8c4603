"""All the comparisons of a drive."""

from collections.abc import Iterator

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.journal import Tally
from rlref.conformance.evidence.environments.judging.starts import SAMPLE_NAMES, start_comparison
from rlref.conformance.evidence.environments.judging.steps import step_comparisons
from rlref.conformance.evidence.environments.trace import Trace, float32_text
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.selection import GYM


def float32_tally(trace: Trace) -> Tally:
    """The observed numbers, and those that float32 cannot hold (ENV-5)."""
    seen = trace.after.ravel()
    extra = seen[(seen != seen.astype(np.float32)) & np.isfinite(seen)].tolist()
    if not extra:
        return Tally(len(seen))
    inputs = {"call": "reset() or step()"}
    example = Example(inputs, "an observation", float32_text(extra[0]), repr(extra[0]), "0")
    return Tally(len(seen), len(extra), example)


def drive_comparisons(drive: Drive) -> Iterator[Comparison]:
    yield from step_comparisons(drive)
    tallies = drive.summary.tallies | {"ENV-5": float32_tally(drive.trace)}
    if drive.plan.samples_starts:
        samples = [each for kind in SAMPLE_NAMES if (each := start_comparison(drive, kind))]
        yield from samples
        if any(sample.failed for sample in samples):
            tallies.pop("RAND-1", None)  # each lane's own starts would only say it again
    for clause, tally in sorted(tallies.items()):
        if tally.cases:
            yield PlainComparison(clause, GYM, tally.cases, tally.failed, tally.example)
