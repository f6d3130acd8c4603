"""The stored long runs are what their recipes give. Following those takes half a minute."""

import pytest

from rlref.conformance.evidence.functions.long_runs import fresh_long_runs
from rlref.conformance.evidence.functions.vector_files import stored_long_runs
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import PRECISIONS
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.subjects.table import OPERATIONS
from tests.conformance.test_spec import assert_same_cases


@pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)
@pytest.mark.parametrize("name", [name for name, each in OPERATIONS.items() if each.long_runs])
def test_long_runs_are_not_stale_whatever_the_maths_library(name, precision):
    operation = OPERATIONS[name]
    fresh = list(fresh_long_runs(operation, Oracle(REFERENCE, precision)))
    assert_same_cases(stored_long_runs(operation, precision), fresh)
