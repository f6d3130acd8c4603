"""The default stages are the core, deviations compose, and any model can be the oracle."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlref
from rlref.conformance.evidence.functions.cases import as_request
from rlref.conformance.evidence.functions.vector_files import stored_vectors
from rlref.conformance.subjects.accepted import read_deviation
from rlref.conformance.subjects.shared.cases import Refusal
from rlref.conformance.subjects.shared.clauses import PACKAGE
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.stages import REFERENCE, Model
from rlref.conformance.subjects.table import ALTERNATIVES, OPERATIONS
from rlref.conformance.subjects.usage import GYM, alternatives_of
from rlref.conformance.targets.functions.model_port import ModelPort
from rlref.conformance.targets.functions.module import ModulePort
from tests.fakes import edited, partial_port, summary
from tests.faults import catalogue
from tests.specimens import ScalarEnv, VectorEnv


def model_of(*names):
    return Model(*(read_deviation(catalogue()[name].cause) for name in names))


def request_for(operation, seed):
    if operation.sweep:
        inputs = operation.any_inputs(seeded(seed))
    else:
        probes = list(operation.probes(FLOAT64))
        inputs = probes[seed % len(probes)]
    if not operation.random:
        return as_request(operation, inputs, FLOAT64)
    *fields, draws = inputs
    return as_request(operation, fields, FLOAT64) | {"draws": tuple(itertools.islice(draws, 997))}


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
@settings(max_examples=30)
@given(seed=st.integers(0, 2**32))
def test_the_default_stages_give_the_cores_bits(operation, seed):
    request = request_for(operation, seed)
    (answer,) = ModulePort(rlref).ask(operation, [request])
    assert not isinstance(answer, Refusal)
    assert ModelPort(REFERENCE).ask(operation, [request]) == [answer]


def test_every_alternative_can_show_somewhere():
    reached = {each.name for name in (*OPERATIONS, GYM) for each in alternatives_of(name)}
    assert reached == ALTERNATIVES.keys()


def test_the_package_runs_no_text_as_code():
    sources = (path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    assert not any(re.search(r"(?<![.\w])(exec|eval|compile)\(|pickle", text) for text in sources)


SEVERAL = [
    ("cartpole_timed_step", "gravity-9-81 semi-implicit-euler no-left-limit time-limit-200"),
    ("cartpole_reset", "start-range-narrowed start-drawn-backwards"),
    ("evaluate_policy", "four-thirds-lost zero-pushes-right score-one-short score-not-averaged"),
    (
        "reinforce_corridor",
        "probability-floored low-draws-go-left cap-one-late corridor-discounted",
    ),
    ("reinforce_cartpole", "whole-episode-return gamma-power-left-out cartpole-baseline-forgotten"),
    ("annealed_search", "noise-gaussian ties-accepted never-decays stops-at-500"),
    ("metropolis_annealing", "noise-twice-as-wide draw-only-on-a-loss current-point-returned"),
    ("cross_entropy_method", "normal-from-the-sine worst-kept extra-never-fades"),
]


@pytest.mark.parametrize(("name", "faults"), SEVERAL)
def test_deviations_compose_as_the_edits_do(name, faults):
    operation, names = OPERATIONS[name], faults.split()
    requests = [case.request for case in stored_vectors(operation, FLOAT64)]

    def answers(port):
        found = port.ask(operation, requests)
        return [np.hstack([*answer.values()]).tolist() for answer in found]

    expected = [
        pytest.approx(each, abs=1e-12) for each in answers(ModulePort(edited(*names).as_module()))
    ]
    assert answers(ModelPort(model_of(*names))) == expected
    for left_out in names:
        assert answers(ModelPort(model_of(*set(names) - {left_out}))) != expected, left_out


def held_to(faults, only=(), **target):
    choices = [catalogue()[name].cause for name in faults.split()]
    return rlref.check(**target, only=only, choices=choices)


@pytest.mark.parametrize(
    ("functions", "faults"),
    [
        ("cartpole_timed_step cartpole_reset", "gravity-9-81 time-limit-200 start-range-narrowed"),
        ("discounted_returns reinforce_update", "whole-episode-return update-divided-by-length"),
        ("annealed_search", "ties-accepted never-decays"),
    ],
)
def test_a_port_is_held_to_the_oracles_model_and_not_to_the_reference(functions, faults):
    assert held_to(faults, python=partial_port(functions, *faults.split())).conforms
    assert held_to(faults, python=partial_port(functions)).exit_status == 1


def test_diagnosis_starts_from_the_oracles_model():
    port = partial_port("cartpole_step", "gravity-9-81", "centrifugal-term-negated")
    result = held_to("gravity-9-81", python=port)
    assert summary(result) == [("fail", "CART-2", "centrifugal-term-negated")]


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_an_environment_in_a_worker_is_driven_and_judged_by_the_model():
    result = held_to("time-limit-200", gym="CartPole-v0")
    assert (result.conforms, result.not_judged) == (True, ())
    assert any("12 of 12 planned falls: on steps 199 and 200" in note for note in result.notes)
    assert held_to("time-limit-200", "CART-5", gym="CartPole-v1").exit_status == 1


@pytest.mark.parametrize("make", [ScalarEnv, VectorEnv])
def test_an_environment_with_several_deviations_conforms_to_their_model(make):
    faults = "semi-implicit-euler angle-limit-15-degrees sutton-barto-reward start-range-narrowed"
    assert held_to(faults, gym=make(edited(*faults.split()))).conforms
