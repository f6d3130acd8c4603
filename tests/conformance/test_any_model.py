"""Any few deviations at once are explained and can be accepted, and then one more fails."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import rlref
from rlref.conformance.evidence.functions.exact import usual_cases
from rlref.conformance.subjects.accepted import model_for
from rlref.conformance.subjects.shared.cases import wrong_fields
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.subjects.usage import alternatives_of
from rlref.conformance.targets.functions.model_port import ModelPort
from rlref.conformance.targets.functions.port import Declaration
from rlref.conformance.verdict.known_failures import Known, read_known_failures

# One for each subject. A whole run on CartPole, offered alone, shows too little to name all this.
OFFERED = [
    "cartpole_timed_step",
    "reinforce_update",
    "reinforce_cartpole_update",
    "annealed_search",
    "metropolis_search",
    "cross_entropy_search",
]


def offering(name, model):
    port = ModelPort(model)
    port.declaration = Declaration(FLOAT64, frozenset([name]), frozenset())
    return port


def share_answered_otherwise(name, model, other, seed):
    operation = OPERATIONS[name]
    cases = usual_cases(operation, Oracle(model, FLOAT64), seed, 1)
    answers = ModelPort(other).ask(operation, [case.request for case in cases])
    return sum(map(bool, map(wrong_fields, cases, answers))) / max(len(cases), 1)


@pytest.mark.parametrize("name", OFFERED)
@settings(max_examples=settings().max_examples // 10, phases=[Phase.generate])
@given(data=st.data())
def test_a_random_model_is_explained_accepted_and_then_held_to(name, data):
    deviations = st.sampled_from([d for each in alternatives_of(name) for d in each.usual()])
    model = Model().also(*data.draw(st.lists(deviations, min_size=1, max_size=4)))
    changed = model.also(data.draw(deviations))
    with tempfile.TemporaryDirectory() as folder:
        known = Path(folder, "known")
        rlref.assert_conforms(python=offering(name, model), known_failures=known, accept=True)
        found = model_for(Known(read_known_failures(known)).lines, name)
        assert share_answered_otherwise(name, found, model, seed=0) == 0
        # Some deviations change next to nothing beside others, like a clip that is never reached.
        if share_answered_otherwise(name, model, changed, seed=1) > 0.1:
            result = rlref.check(python=offering(name, changed), known_failures=known)
            assert result.exit_status == 1
