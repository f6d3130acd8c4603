"""The comparisons that rows cannot show, and those as a witness."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.environments.journal import Tally
from rlref.conformance.evidence.environments.trace import Trace, float32_text
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.witness import Part, Witness
from rlref.conformance.subjects.cartpole import interface_stages
from rlref.conformance.subjects.cartpole.interface_stages import ANY_WAY, STAGE_OF
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.stages import Alternative, Model, alternatives_in
from rlref.conformance.subjects.usage import GYM


def float32_tally(trace: Trace) -> Tally:
    """The observed numbers, and those that float32 cannot hold (ENV-5)."""
    seen = trace.after[~trace.is_hidden].ravel()
    extra = seen[(seen != seen.astype(np.float32)) & np.isfinite(seen)].tolist()
    if not extra:
        return Tally(len(seen))
    inputs = {"call": "reset() or step()"}
    example = Example(inputs, "an observation", float32_text(extra[0]), repr(extra[0]), "0")
    return Tally(len(seen), {ANY_WAY: (len(extra), example)})


def tally_comparison(clause: str, tally: Tally, model: Model) -> Comparison:
    due = model[STAGE_OF[clause]]() if clause in STAGE_OF else ()
    others = [failure for way, failure in tally.failures.items() if way not in due]
    failed, example = sum(count for count, _ in others), others[0][1] if others else None
    return PlainComparison(clause, GYM, tally.cases, failed, example)


class Tallies(Witness):
    operation = GYM

    def __init__(self, tallies: Mapping[str, Tally], oracle: Model, are_starts_sound: bool) -> None:
        self.are_starts_sound = are_starts_sound
        self.tallies = {clause: tallies[clause] for clause in STAGE_OF if clause in tallies}
        self.comparisons = [tally_comparison(*each, oracle) for each in self.tallies.items()]

    def alternatives(self) -> Sequence[Alternative]:
        """What a seed does to starts is not named beside a fault in the starts themselves."""
        return [
            each
            for each in alternatives_in(interface_stages)
            if self.are_starts_sound or "RAND-1" not in foundations(each.clauses[0])
        ]

    def distance(self, model: Model, most: float = math.inf) -> float:
        differences = (
            tally.failures.keys() ^ set(model[STAGE_OF[clause]]())
            for clause, tally in self.tallies.items()
        )
        return sum(map(len, differences))

    def broken(self, model: Model) -> set[Part]:
        return {Part(each.clause, each.clause) for each in self.residue(model)}

    def residue(self, model: Model) -> Sequence[Comparison]:
        comparisons = (tally_comparison(*each, model) for each in self.tallies.items())
        return [each for each in comparisons if each.failed]
