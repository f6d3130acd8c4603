"""Every fault is caught, under its clause and by its name, through every way that can show it."""

import pytest
from gymnasium.vector import AutoresetMode

import rlref
from rlref.conformance.faults.fault import Copy, catalogue
from tests import specimens

# These need a second lane, or an automatic reset.
VECTOR_ONLY = {
    "reset-leaves-an-autoreset-pending",
    "autoreset-pays",
    "autoreset-counts-as-a-step",
    "reset-freezes-other-lanes",
    "reset-clears-every-step-count",
    "lanes-share-a-start",
    "lanes-start-in-mirrored-pairs",
    "one-lane-has-no-left-limit",
}


def ways(fault):
    modules = {module for module, _, _ in fault.edits}
    if "lanes" not in modules:
        yield "protocol"
        yield "python"
    if modules <= {"cartpole", "generator", "lanes"} and not fault.hidden_from_gym:
        yield "vector-gym"
        if fault.name not in VECTOR_ONLY:
            yield "gym"
            yield "same-step-gym"


def judge(fault, way):
    copy, is_random = Copy(fault.edits), fault.clause.startswith("RAND")
    match way:
        case "protocol":
            return rlref.check(specimens.as_command(fault.name, "both" if is_random else "tape"))
        case "python":
            make = specimens.as_untaped_module if is_random else specimens.as_module
            return rlref.check(python=make(copy))
        case "gym":
            return rlref.check(gym=specimens.ScalarEnv(copy))
    mode = AutoresetMode.NEXT_STEP if way == "vector-gym" else AutoresetMode.SAME_STEP
    return rlref.check(gym=specimens.VectorEnv(copy, mode))


@pytest.mark.parametrize(
    ("name", "way"), [(name, way) for name, fault in catalogue().items() for way in ways(fault)]
)
def test_fault_is_caught_and_named_as_one_finding(name, way):
    fault = catalogue()[name]
    result = judge(fault, way)
    assert result.exit_status == (fault.clause != "COR-5"), result.breakage
    found = [(f.clause, [cause.name for cause in f.causes]) for f in result.findings]
    assert found == [(fault.clause, [name])]
