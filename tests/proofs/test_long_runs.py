"""The stored long runs are what their recipes give. Following those takes half a minute."""

import pytest

from rlref.conformance.evidence.functions.long_run_cases import LONG_RUNS, fresh_long_runs
from rlref.conformance.evidence.functions.vectors import stored_long_runs
from rlref.conformance.subjects import OPERATIONS
from rlref.conformance.subjects.shared.precision import PRECISIONS
from tests.conformance.test_spec import assert_same_cases


@pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)
@pytest.mark.parametrize("name", LONG_RUNS)
def test_long_runs_are_not_stale_whatever_the_maths_library(name, precision):
    operation = OPERATIONS[name]
    fresh = list(fresh_long_runs(operation, precision))
    assert_same_cases(stored_long_runs(operation, precision), fresh)
