"""A known-failures file holds a port to exactly the deviations that it lists."""

import subprocess
from types import SimpleNamespace

import pytest

import rlref
from rlref.conformance.evidence.functions.vector_files import read_cases
from rlref.conformance.subjects.shared.cases import wrong_fields
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.module import ModulePort
from tests.fakes import RLREF, fake, partial_port, summary

VALUE = "corridor_step exact_value epsilon_greedy_values"
STEPS = "cartpole_step cartpole_timed_step"
UNNAMED = "corridor_value", "epsilon / 2", "epsilon / 2.5"


@pytest.fixture
def known(tmp_path):
    return tmp_path / "known"


def accepted(path):
    meanings = (line.partition("#")[0].strip() for line in path.read_text("utf-8").splitlines())
    return [each for each in meanings if each]


@pytest.mark.parametrize(
    ("text", "status", "problem"),
    [
        ("value-without-last-step\n", 0, ""),
        ("\ufeff# ours\r\n\r\n  Value–without_last-step \t # ticket 12\r\n", 0, ""),
        ("value-without-last-step in exact_value, epsilon_greedy_values", 0, ""),
        ("value-without-last-step in exact_value", 1, ""),
        ("", 1, ""),
        ("COR-3", 1, ":1: COR-3 does not say what is accepted: write `value-without-last-step`"),
        ("exact_value", 1, "write `value-without-last-step`"),
        (
            "value-without-last-step\nCOR-1",
            1,
            ":2: COR-1 is listed as a known failure, but it passes",
        ),
        ("value-without-last-step\nOLD-9", 1, "no such check exists"),
        ("value-without-last-step\ngravity = 9.81", 1, "gravity=9.81 makes no difference"),
        ("value-without-last-step\nskip CART-2", 1, "names no check of this port"),
    ],
)
def test_the_file_must_say_exactly_what_the_port_does(known, text, status, problem):
    known.write_bytes(text.encode())
    port = partial_port(VALUE, "value-without-last-step")
    result = rlref.check(python=port, known_failures=known)
    assert (result.exit_status, len(result.problems)) == (status, bool(problem))
    assert problem in "".join(result.problems)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"COR-3 is flaky", ":1: 'is' is neither"),
        (b"\nCOR-3, COR-4", ":2: put COR-3 and COR-4 on lines of their own"),
        (b"time-limt=200", "did you mean time-limit"),
        (b"time-limit", "write time-limit=VALUE, with a whole number from 1 to"),
        (b"time-limit=2.5", "not '2.5'"),
        (b"gravity=nan", "not 'nan'"),
        (b"no-baseline=1", "takes no value"),
        (b"no-baseline in update", "'update' is not an operation"),
        (b"time-limit=200\nno-time-limit", ":2: no-time-limit cannot hold with time-limit=200"),
        (b"skip", "say which"),
        ("COR-3".encode("utf-16"), "save it as UTF-8"),
        (b"#" * (2**20 + 1), "1 MiB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why_and_is_left_alone(known, data, said):
    known.write_bytes(data)
    with pytest.raises(rlref.UsageError, match=said):
        rlref.check(fake("ok"), known_failures=known, accept=True)
    assert known.read_bytes() == data


def test_entries_outside_the_selection_are_left_alone(known):
    known.write_text("value-without-last-step\nCOR-7")
    assert rlref.check(python=partial_port(VALUE), known_failures=known, only="COR-1").conforms


def test_accepting_gravity_does_not_excuse_a_reversed_force(known):
    assert rlref.check(
        python=partial_port(STEPS, "gravity-9-81"), known_failures=known, accept=True
    ).conforms
    assert known.read_text("utf-8") == "gravity=9.81  # bug, CART-2: gravity is 9.81, not 9.8\n"
    result = rlref.check(
        python=partial_port(STEPS, "gravity-9-81", "actions-swapped"), known_failures=known
    )
    assert summary(result) == [("fail", "CART-2", "actions-swapped")]
    assert f"--known-failures {known}" in result.findings[0].replay


@pytest.mark.parametrize(
    ("functions", "fault"),
    [
        (STEPS, "gravity-9-81"),
        (STEPS, "state-rounded-to-float32"),
        ("softmax_prob_right", "softmax-unshifted"),
        ("reinforce_corridor", "theta-frozen-for-the-episode"),
    ],
)
def test_a_line_that_no_longer_holds_fails_until_it_is_removed(known, functions, fault):
    assert rlref.check(
        python=partial_port(functions, fault), known_failures=known, accept=True
    ).conforms
    mended = partial_port(functions)
    assert rlref.check(python=mended, known_failures=known).exit_status == 1
    assert rlref.check(python=mended, known_failures=known, accept=True).conforms
    assert known.read_text("utf-8") == ""


def test_an_accepted_overflow_does_not_excuse_a_wrong_number_in_its_place():
    def softmax_prob_right(theta):
        return 0.5 if max(theta) > 710 else rlref.softmax_prob_right(theta)

    port = SimpleNamespace(softmax_prob_right=softmax_prob_right)
    assert rlref.check(python=port, choices="softmax-unshifted").findings


def test_accepting_keeps_comments_and_line_endings(known):
    known.write_bytes(
        b"# ours\r\ntime-limit=300  # ticket 7\r\n\r\nsemi-implicit-euler # on purpose"
    )
    port = partial_port(STEPS, "time-limit-200", "semi-implicit-euler")
    assert rlref.check(python=port, known_failures=known, accept=True).conforms
    assert known.read_bytes().decode().split("\r\n") == [
        "# ours",
        "# ticket 7",
        "time-limit=200  # choice, CART-5: episodes end at step 200, not 500",
        "",
        "semi-implicit-euler # on purpose",
        "",
    ]


def test_functions_that_differ_get_a_line_each(known):
    port = partial_port("cartpole_step", "gravity-9-81")
    port.cartpole_timed_step = rlref.cartpole_timed_step
    assert rlref.check(python=port, known_failures=known, accept=True).conforms
    assert accepted(known) == ["gravity=9.81 in cartpole_step"]
    assert rlref.check(
        python=partial_port(STEPS, "gravity-9-81"), known_failures=known, accept=True
    ).conforms
    assert accepted(known) == ["gravity=9.81"]


def test_what_is_unexplained_is_not_accepted_but_can_be_left_out(known):
    port = partial_port(VALUE, UNNAMED, "goal-pays-nothing")
    result = rlref.check(python=port, known_failures=known, accept=True)
    assert (result.exit_status, summary(result)) == (1, [("fail", "COR-7")])
    assert accepted(known) == ["goal-pays=0"]

    known.write_text("COR-7\n")
    result = rlref.check(python=port, known_failures=known, accept=True)
    assert accepted(known) == ["skip COR-7", "goal-pays=0"]
    assert (result.exit_status, [each.clause for each in result.not_judged]) == (0, ["COR-7"])
    assert "COR-7" not in {check.clause for check in result.checks}
    assert not rlref.check(python=port, known_failures=known, require="COR-7").conforms


def test_skipping_everything_is_no_pass(known):
    known.write_text("skip corridor_step")
    assert rlref.check(fake("ok"), known_failures=known).verdict == "undecided"


def test_a_port_that_breaks_changes_no_line(known):
    known.write_text("gravity=9.81\n")
    assert rlref.check(fake("hostile", "x"), known_failures=known, accept=True).verdict == "broke"
    assert known.read_text() == "gravity=9.81\n"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"accept": True}, "give --known-failures FILE"),
        ({"accept": True, "known_failures": "k", "only": "COR-1"}, "cannot go with --only"),
        ({"choices": ["gravity=9", "gravity=10"]}, "cannot hold with"),
        ({"choices": "gravity=3.2e-18"}, "--choice: write gravity=VALUE"),
    ],
)
def test_wrong_usage_is_named(options, said):
    with pytest.raises(rlref.UsageError, match=said):
        rlref.check(fake("ok"), **options)


def test_serve_is_ground_truth_under_its_choices():
    choices = ["time-limit=200", "one-step-an-episode", "gamma-power-left-out"]
    serve = [*RLREF, "serve", *(f"--choice={each}" for each in choices)]
    only = "cartpole_timed_step,reinforce_cartpole_update"
    assert {f.causes[0].line for f in rlref.check(serve, only=only).findings} == set(choices)
    assert rlref.check(serve, only=only, choices=choices).conforms
    asked = subprocess.run(serve, input="exact_value 7\n", capture_output=True, text=True)
    assert "p must be from 0 to 1" in asked.stdout


def test_export_writes_the_vectors_of_its_choices(tmp_path):
    subprocess.run([*RLREF, "export", tmp_path, "--choice", "ties-go-to-the-later"], check=True)
    operation = OPERATIONS["cross_entropy_search"]
    cases = read_cases(
        operation, (tmp_path / "vectors/float64/cross_entropy_search.json").read_bytes()
    )

    def passes(*faults):
        port = ModulePort(partial_port(operation.name, *faults))
        answers = port.ask(operation, [case.request for case in cases])
        return not any(map(wrong_fields, cases, answers))

    assert passes("ties-go-to-the-later")
    assert not passes()
    assert accepted(tmp_path / "known-failures.txt") == ["ties-go-to-the-later"]
