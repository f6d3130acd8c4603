"""What a Python port's results showed of its precision."""

from collections.abc import Iterator, Mapping

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64

ONE_PRECISION = "NUM-1"
MIXED = Cause(
    "mixed-precision",
    "it was judged at float32 accuracy, unlike the port's other functions; return float64, or set"
    ' RLREF_PRECISION = "float32" if that is meant',
)


class PrecisionComparison(PlainComparison):
    def hint(self) -> Cause:
        return MIXED


def precision_comparisons(precisions: Mapping[str, str]) -> Iterator[Comparison]:
    wider = [name for name, precision in precisions.items() if precision == FLOAT64.name]
    for name, precision in precisions.items():
        if precision == FLOAT32.name:
            example = Example({"beside": ", ".join(wider)}, "result", FLOAT64.name, precision, "0")
            yield PrecisionComparison(ONE_PRECISION, name, 1, int(bool(wider)), example)
