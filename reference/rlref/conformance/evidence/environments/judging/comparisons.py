"""All the comparisons of a drive, with its own model or with any other."""

from collections.abc import Iterator
from functools import lru_cache, partial

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.environments.driving.phases import Drive
from rlref.conformance.evidence.environments.driving.screening import with_screened_rows
from rlref.conformance.evidence.environments.judging.starts import SAMPLE_NAMES, start_comparison
from rlref.conformance.evidence.environments.judging.steps import step_comparisons
from rlref.conformance.evidence.environments.judging.tallies import (
    Tallies,
    float32_tally,
    tally_comparison,
)
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.subjects.shared.stages import Model


class Judge:
    def __init__(self, drive: Drive) -> None:
        self.drive, self.model = drive, drive.plan.model
        self.trace, lanes = with_screened_rows(drive.trace, drive.summary, self.model)
        named_lanes = lanes if drive.summary.is_vector else []
        self.steps = lru_cache(maxsize=6)(partial(step_comparisons, self.trace, named_lanes))
        self.own_steps, self.own_samples = self.steps(self.model), self.samples(self.model)
        tallies = drive.summary.tallies | {"ENV-5": float32_tally(drive.trace)}
        kept = tallies.keys() - drive.summary.cannot_show
        self.tallies = Tallies(
            {clause: tallies[clause] for clause in kept if tallies[clause].cases},
            self.model,
            are_starts_sound=not any(sample.failed for sample in self.own_samples),
        )

    def samples(self, model: Model) -> list[SampleComparison]:
        kinds = SAMPLE_NAMES if self.drive.plan.samples_starts else ()
        return [each for kind in kinds if (each := start_comparison(self.drive, kind, model))]

    def comparisons(self) -> Iterator[Comparison]:
        yield from self.own_steps
        yield from self.own_samples
        yield from self.tallies.comparisons
        # If a sample has failed, each lane's own starts would only say it again.
        of_each_lane = self.drive.summary.tallies.get("RAND-1")
        if of_each_lane and not any(sample.failed for sample in self.own_samples):
            yield tally_comparison("RAND-1", of_each_lane, self.model)
