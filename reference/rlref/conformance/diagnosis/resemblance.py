"""Deviations whose own samples look like a port's. That is a likeness, so none can be accepted."""

from collections.abc import Sequence

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.subjects.shared.stages import Deviation, Model
from rlref.conformance.subjects.usage import alternatives_of

MOST_LIKENESSES = 3


def resemblances(
    sample: SampleComparison, model: Model, comparisons: Sequence[Comparison]
) -> list[Deviation]:
    samples = [each for each in comparisons if isinstance(each, SampleComparison)]

    def agreements(deviation: Deviation, failed: bool) -> int:
        others = (each for each in samples if bool(each.failed) == failed and each is not sample)
        suspected = (
            each for each in others if not each.suspects.isdisjoint(deviation.alternative.clauses)
        )
        return sum(1 if each.resembles(model.also(deviation)) else -1 for each in suspected)

    suspects = [
        deviation
        for alternative in alternatives_of(sample.operation)
        if not alternative.keeps_distributions
        and not sample.suspects.isdisjoint(alternative.clauses)
        for deviation in alternative.usual()[:2]
    ]
    found = [each for each in suspects if sample.resembles(model.also(each))]
    for failed in True, False:  # the other samples may tell them apart
        if len(found) > 1:
            scores = {each: agreements(each, failed) for each in found}
            found = [each for each in found if scores[each] == max(scores.values())]
    return found if len(found) <= MOST_LIKENESSES else []
