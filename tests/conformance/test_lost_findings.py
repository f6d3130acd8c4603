"""A crash or a hang costs the operation that it happened in, and nothing else."""

import sys
import textwrap
from types import SimpleNamespace

import pytest

import rlref
from tests.fakes import summary

LOOP = """
import os, sys, time

def value(p):
    return "-inf" if p in (0, 1) else -2 * (2 - p) / (p * (1 - p))

def answer(line):
    word, *numbers = line.split()
    if word == "hello":
        return "rlref 1 float64 exact_value optimal_policy"
    if word == "optimal_policy":
        return optimum()
    return value(float(numbers[0]))

def optimum():
    return f"{2 - 2**0.5} {-6 - 4 * 2**0.5}"

def serve():
    for line in sys.stdin:
        print(answer(line), flush=True)

"""


def program(folder, changes):
    (folder / "port.py").write_text(LOOP + textwrap.dedent(changes))
    return [sys.executable, "-S", folder / "port.py"]


def operations(checks):
    return {check.operation for check in checks}


def test_a_hang_leaves_the_findings_before_it_and_after_it(tmp_path):
    (tmp_path / "port.py").write_text(
        "import time\n"
        "def corridor_step(s, a): return 0, -1, False\n"
        "def exact_value(p): time.sleep(600)\n"
        "def discounted_returns(rewards, gamma): return rewards\n"
    )
    result = rlref.check(python=tmp_path / "port.py", timeout=2)
    assert (result.exit_status, "hung" in result.breakage.what) == (3, True)
    assert {finding.clause for finding in result.findings} == {"COR-1", "REIN-1"}
    assert operations(result.not_judged) == {"exact_value"}


def test_each_crash_is_reported_and_wrong_answers_before_it_are_kept():
    port = SimpleNamespace(
        exact_value=lambda p: {0.5: -11.0}[p],
        optimal_policy=lambda: [][0],
        corridor_step=rlref.corridor_step,
    )
    result = rlref.check(python=port)
    assert [b.last_request for b in result.breakages] == ["optimal_policy", "exact_value 0.25"]
    assert [finding.clause for finding in result.findings] == ["COR-3"]
    assert operations(c for c in result.checks if c.status == "pass") == {"corridor_step"}


@pytest.mark.parametrize(
    "death",
    [
        """
        for line in sys.stdin:  # it answers, and only then dies
            print(answer(line), flush=True)
            if line == "exact_value 0.05\\n": os.abort()
        """,
        """
        while chunk := os.read(0, 2**20).decode():  # it dies with answers still to write
            if "exact_value 0.05\\n" in chunk: os.abort()
            for line in chunk.splitlines(): print(answer(line), flush=True)
        """,
    ],
    ids=["after its reply", "while reading ahead"],
)
def test_the_request_that_killed_the_port_is_named(tmp_path, death):
    result = rlref.check(program(tmp_path, death))
    assert [b.last_request for b in result.breakages] == ["exact_value 0.05"]
    assert operations(result.checks) == {"optimal_policy"}


def test_a_port_that_dies_of_old_age_is_not_said_to_die_of_another_request(tmp_path):
    old_age = """
    for count, line in enumerate(sys.stdin):
        if count == 4: os.abort()
        print(answer(line), flush=True)
    """
    assert rlref.check(program(tmp_path, old_age)).breakage.last_request == "exact_value 0.95"


def test_a_death_during_shrinking_names_its_request_and_keeps_the_finding(tmp_path):
    dies_on_a_second_batch = f"""
    right, greetings = value, 0
    value = lambda p: -1 if 0.61 < p < 0.66 else right(p)
    for line in sys.stdin:
        greetings += line.startswith("hello")
        if greetings > 3 and line.startswith("exact_value"):
            open({str(tmp_path / "killer")!r}, "a").write(line)
            os.abort()
        print(answer(line), flush=True)
    """
    result = rlref.check(program(tmp_path, dies_on_a_second_batch))
    assert (result.exit_status, summary(result)) == (3, [("fail", "COR-3")])
    killer = (tmp_path / "killer").read_text().splitlines()[0]
    assert [breakage.last_request for breakage in result.breakages] == [killer]


def test_a_slow_start_is_not_called_a_missing_flush(tmp_path):
    what = rlref.check(program(tmp_path, "time.sleep(30)"), timeout=0.3).breakage.what
    assert ("starting" in what, "--timeout" in what, "flush" in what) == (True, True, False)


def test_a_port_has_time_to_exit_by_itself(tmp_path):
    tidying = f"serve(); time.sleep(1.5); open({str(tmp_path / 'coverage')!r}, 'w')"
    assert rlref.check(program(tmp_path, tidying)).notes == ()
    assert (tmp_path / "coverage").exists()


@pytest.mark.parametrize(
    ("ending", "status", "said"),
    [
        ("os.abort()", 3, "after its input ended"),
        ("sys.exit('leaked')", 0, "status 1 after its input ended: leaked"),
        ("time.sleep(600)", 0, "still running"),
    ],
)
def test_a_bad_exit_is_reported(tmp_path, ending, status, said):
    result = rlref.check(program(tmp_path, f"serve(); {ending}"), timeout=2)
    assert (result.exit_status, len(result.checks)) == (status, 4)
    assert said in " ".join([*result.notes, *(breakage.what for breakage in result.breakages)])
