"""Functions under other names, with other parameters, and in other precisions."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import rlref
from rlref.conformance.evidence.functions.vector_files import stored_long_runs, stored_vectors
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.module import ModulePort
from rlref.conformance.verdict.reports.text import as_text
from tests.fakes import edited, summary
from tests.laws import clause
from tests.stand_ins import Tensor


def port(**functions):
    return SimpleNamespace(**functions)


def reward_to_go(rs, discount):
    return rlref.discounted_returns(rs, discount)


def test_a_function_under_another_name_is_suggested_and_then_judged():
    mine = port(reward_to_go=reward_to_go, Agent=port(backwards=lambda r, g: r[::-1]))
    with pytest.raises(rlref.UsageError, match="try --use discounted_returns=reward_to_go"):
        rlref.check(python=mine)
    rlref.assert_conforms(python=mine, use="discounted_returns=reward_to_go")
    (finding,) = rlref.check(python=mine, use=["discounted_returns=Agent.backwards"]).findings
    assert "--use discounted_returns=Agent.backwards" in finding.replay


@pytest.mark.parametrize(
    ("use", "said"),
    [
        ("discounted_returns", "write --use OPERATION=NAME"),
        ("discounted_return=reward_to_go", "did you mean discounted_returns="),
        ("reward_to_go=discounted_returns", "did you mean discounted_returns="),
        ("discounted_returns=rewards_to_go", "did you mean reward_to_go"),
    ],
)
def test_a_wrong_use_is_named(use, said):
    with pytest.raises(rlref.UsageError, match=said):
        rlref.check(python=port(reward_to_go=reward_to_go), use=use)


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda rewards, discounts, last: 0, r"\(rewards, discounts, last\) cannot.*given no last"),
        (lambda env, gamma: 0, "it is given no env"),
        (lambda: 0, "it must take rewards"),
    ],
)
def test_a_signature_that_does_not_fit_is_wrong_usage(function, said):
    with pytest.raises(rlref.UsageError, match=said) as raised:
        rlref.check(python=port(discounted_returns=function))
    assert "discounted_returns(rewards, gamma)" in str(raised.value)


@pytest.mark.parametrize(
    ("name", "function", "names", "fixed"),
    [
        ("discounted_returns", lambda gamma, rs: 0, {"rewards": "rs"}, ""),
        ("discounted_returns", lambda r, g=0.9, scale=False: 0, {"gamma": "g"}, ""),
        ("evaluate_policy", lambda weights, n=10, render=False: 0, {"theta": "weights"}, ""),
        ("evaluate_policy", lambda env, weights, rng: 0, {"theta": "weights"}, "n_episodes"),
        ("annealed_search", lambda f, iters=80: 0, {"n_iter": "iters"}, "alpha decay n_params"),
        ("annealed_search", lambda f, n, alpha=1, cool=0.9: 0, {"decay": "cool"}, "n_iter"),
        ("annealed_search", lambda *first, **rest: 0, {}, ""),
    ],
)
def test_parameters_are_matched_by_name_and_then_by_order(name, function, names, fixed):
    adapted = ModulePort(port(**{name: function})).functions[name]
    assert names.items() <= adapted.names.items()
    assert adapted.fixed.keys() == set(fixed.split())


@pytest.mark.parametrize(
    "operation", [each for each in OPERATIONS.values() if each.defaults], ids=lambda each: each.name
)
def test_every_operation_is_asked_at_its_defaults(operation):
    defaults = {name: value for name, value in operation.defaults.items() if name != "n_params"}
    cases = stored_vectors(operation, FLOAT64) + stored_long_runs(operation, FLOAT64)
    assert any(defaults.items() <= case.request.items() for case in cases)


def fixed_climber(*faults):
    search = edited(*faults).as_module().annealed_search
    return port(annealed_search=lambda score, rng: search(score, 4, rng=rng))


def fixed_learner(*faults):
    learn = edited(*faults).as_module().reinforce_cartpole
    return port(reinforce_cartpole=lambda n_episodes, rng: learn(n_episodes, rng=rng))


def fixed_climber_with_its_own_generator(*faults):
    climb = edited(*faults).as_module().simulated_annealing

    def simulated_annealing(n_iter=80, alpha=1.0):
        return climb("CartPole-v1", 4, n_iter, alpha=alpha, rng=np.random)

    return port(simulated_annealing=simulated_annealing)


@pytest.mark.parametrize(
    ("make", "fixed", "fault"),
    [
        (fixed_climber, "n_iter alpha decay n_params", "ties-accepted"),
        (fixed_learner, "alpha_theta alpha_w gamma", "gamma-power-left-out"),
        (fixed_climber_with_its_own_generator, "n_eval_episodes decay", "never-decays"),
    ],
)
def test_code_with_fixed_parameters_is_judged_at_them(make, fixed, fault):
    result = rlref.assert_conforms(python=make())
    (narrowing,) = result.narrowed
    assert (list(narrowing.fixed), narrowing.unsupported) == (fixed.split(), 0)
    assert "1 operation narrowed" in as_text(result).splitlines()[-1]
    assert [each.causes[0].name for each in rlref.check(python=make(fault)).findings] == [fault]


def test_a_discount_that_is_fixed_elsewhere_is_named():
    mine = port(discounted_returns=lambda rewards: rlref.discounted_returns(rewards, 0.9))
    assert summary(rlref.check(python=mine)) == [("fail", "REIN-1", "returns-gamma=0.9")]


@pytest.mark.parametrize(
    "function",
    [
        lambda rewards, gamma: reward_to_go(rewards, gamma) if rewards else [],
        lambda rewards, gamma: reward_to_go(rewards[: rewards.size], gamma),
    ],
)
def test_rewards_may_be_taken_as_a_list_or_as_an_array(function):
    rlref.assert_conforms(python=port(discounted_returns=function))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("lose", [lambda r: [int("x")], lambda r: np.array(r) * np.nan])
def test_an_error_is_not_put_down_to_a_model_that_merely_fails_too(lose):
    mine = port(discounted_returns=lambda r, g: lose(r) if len(r) > 1 else r)
    assert [each.kind for each in rlref.check(python=mine).findings] == ["unexplained"]


def test_a_method_is_that_of_a_new_object():
    class Agent:
        gamma = 0.99

        def returns(self, rewards):
            return reward_to_go(rewards, self.gamma)

    class Needy(Agent):
        def __init__(self, size): ...

    mine = port(Agent=Agent, Needy=Needy)
    rlref.assert_conforms(python=mine, use="discounted_returns=Agent.returns")
    with pytest.raises(rlref.UsageError, match="make an object in the file"):
        rlref.check(python=mine, use="discounted_returns=Needy.returns")


PROGRAM = """
import sys
for line in sys.stdin:
    word, *numbers = line.split()
    if word == "hello":
        print("rlref 1 float64 discounted_returns", flush=True)
        continue
    n, *rewards, gamma = map(float, numbers)
    returns = [sum(r * gamma**k for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]
    print(*([int(n), *returns] if {} else ["unsupported"]), flush=True)
"""


def program(condition, **options):
    return rlref.check([sys.executable, "-S", "-c", PROGRAM.format(condition)], **options)


def test_a_program_may_say_what_it_does_not_support():
    result = program("gamma == 0.99")
    assert (result.conforms, result.narrowed[0].fixed) == (True, {"gamma": "0.99"})
    (narrowing,) = program("n < 5").narrowed
    assert narrowing.fixed == {} and narrowing.unsupported > 0 and narrowing.answered > 0


def test_a_program_that_supports_nothing_does_not_conform():
    result = program("False")
    assert (result.exit_status, result.checks) == (1, ())
    assert "supports none" in result.problems[0]
    assert "discounted_returns" in program("False", require="discounted_returns").problems[-1]


def returns_in_float32(rewards, gamma):
    out = np.zeros(len(rewards) + 1, np.float32)
    for t in reversed(range(len(rewards))):
        out[t] = rewards[t] + gamma * out[t + 1]
    return out[:-1]


@pytest.mark.parametrize("wrap", [np.array, Tensor, lambda out: [*map(Tensor, out)]])
def test_a_float32_result_is_judged_at_float32(wrap):
    mine = port(discounted_returns=lambda r, g: wrap(returns_in_float32(r, g)))
    result = rlref.assert_conforms(python=mine, strict=True)
    assert (result.precision, "float32 accuracy" in result.notes[0]) == ("float32", True)
    mine = port(discounted_returns=lambda r, g: wrap(returns_in_float32(r, g * 0.999)))
    assert rlref.check(python=mine).exit_status == 1


@clause("NUM-1")
def test_float32_in_a_float64_port_does_not_slip_through():
    mixed = port(discounted_returns=returns_in_float32, exact_value=rlref.exact_value)
    assert summary(rlref.check(python=mixed)) == [("warn", "NUM-1", "mixed-precision")]
    assert rlref.check(python=mixed, only="NUM-1", strict=True).exit_status == 1
    declared = port(discounted_returns=returns_in_float32, RLREF_PRECISION="float64")
    hidden = port(discounted_returns=lambda r, g: returns_in_float32(r, g).tolist())
    assert [rlref.check(python=each).exit_status for each in (declared, hidden)] == [1, 1]
