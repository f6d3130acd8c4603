"""Every fault is caught, under its clause and by its name, through every way that can show it."""

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import rlref
from rlref.conformance.subjects.accepted import read_deviation
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.table import OPERATIONS
from tests import specimens
from tests.faults import Copy, catalogue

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
# Whole runs on CartPole show these only to a check that knows the draws.
BEYOND_STATISTICS = {
    "episode-count-ignored",
    "method-stops-when-solved",
    "cartpole-learns-from-the-state",
    "cartpole-episodes-cut-at-200",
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
            port = specimens.as_untaped_module(copy) if is_random else copy.as_module()
            return rlref.check(python=port)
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
    due = read_deviation(fault.cause)
    assert found == [(fault.clause, [due.alternative.name])]
    line = result.findings[0].causes[0].line
    if line and due.value is not None:  # a likeness between samples gives no number
        value = read_deviation(line.partition(" in ")[0]).value
        assert value == pytest.approx(due.value, rel=2e-6 if "gym" in way else 0, abs=0)


def offered_with_own_generator(fault):
    """The operation that is checked under the fault's clause, and the first run built on it."""
    basis = [name for name, each in OPERATIONS.items() if fault.clause in each.clauses]
    runs = [
        name
        for name, each in OPERATIONS.items()
        if each.random and any(fault.clause in foundations(clause) for clause in each.clauses)
    ]
    return list(dict.fromkeys(basis[:1] + runs[:1]))


# The others are faults of a generator, which are judged that way above, or of an environment.
WITH_OWN_GENERATOR = [
    name
    for name, fault in catalogue().items()
    if "python" in ways(fault) and offered_with_own_generator(fault)
]


@pytest.mark.parametrize("way", ["global generator", "own generator over the protocol"])
@pytest.mark.parametrize("name", WITH_OWN_GENERATOR)
def test_with_an_own_generator_a_fault_is_caught_or_its_clause_is_not_judged(name, way):
    fault = catalogue()[name]
    offered = offered_with_own_generator(fault)
    if way == "global generator":
        port = specimens.as_untaped_module(Copy(fault.edits), np.random, offered)
        result = rlref.check(python=port, strict=True)
    else:
        result = rlref.check(specimens.as_command(name, "own", *offered), strict=True)
    if fault.same_distribution:
        assert result.conforms
    elif way == "global generator" or name not in BEYOND_STATISTICS:
        assert result.exit_status == 1
    else:
        assert fault.clause in {each.clause for each in result.not_judged}
