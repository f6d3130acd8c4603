import importlib
import inspect
import itertools
import math
import random
import re
from collections import deque

import numpy as np
import pytest

import rlref
from rlref import Tape
from rlref.public.arguments import vector
from tests.faults import CORE

NAN, ENV, REST = math.nan, "CartPole-v1", (0, 0, 0, 0)
BAD = {
    "count": [-1, 1.5, NAN, "3", True],
    "positive count": [0],
    "size": [-0.1, NAN, math.inf, "1"],
    "share": [-0.1, 1.1, NAN, "0.5"],
    "number": [NAN, math.inf, None],
    "action": [2, -1, NAN, "1", np.array([0, 1])],
    "pair": [(0.0,), (0.0, 0.0, 0.0), (0.0, NAN), (math.inf, 0.0), "12", 3.0, np.zeros((2, 2))],
    "four": [(0.0, 0.0), (0.0, 0.0, NAN, 0.0), ("0",) * 4, None],
    "rng": [-1, 0.5, "seed", [0.5, 1.0]],
    "env": ["Nothing-v0", "Pendulum-v1", "FrozenLake-v1", "Acrobot-v1", None],
    "score": [lambda theta: NAN, lambda theta: None],
}
BAD["positive count"] += BAD["count"]
SEARCH = {"n_iter": (1, "count"), "rng": (0, "rng")}
PURE = {"score": (np.sum, "score"), "n_params": (2, "positive count"), **SEARCH}
ON_ENV = {"env_name": (ENV, "env"), "n_params": (4, [3, -1, 4.0]), **SEARCH}
STEPS = {"alpha": (1, "size"), "decay": (0.9, "share")}
HEAT = {"temperature": (1, "size"), "cooling": (0.9, "share")}
EPISODES = {"n_eval_episodes": (1, "positive count")}
GAUSSIAN = {
    "population": (3, "positive count"),
    "n_elite": (2, [0, 4, 1.5]),
    "deviation": (1, "size"),
    "extra_deviation": (1, "size"),
    "extra_iterations": (2, [0, -1, NAN]),
}
RATES = {"alpha_theta": (0.1, "size"), "alpha_w": (0.1, "size")}
EPISODE = {"w": (0, "number"), "actions": ([0], [[2]]), "rewards": ([1], [[NAN], [1, 1]]), **RATES}
STEP = {"state": (REST, "four"), "action": (0, "action")}
ARGUMENTS = {
    "corridor_step": {"s": (0, [3, -1, NAN, 0.5]), "a": (0, "action")},
    "exact_value": {"p": (0.5, "share")},
    "epsilon_greedy_values": {"epsilon": (0.1, "share")},
    "softmax_prob_right": {"theta": ((0, 0), "pair")},
    "score_function": {"theta": ((0, 0), "pair"), "action": (0, "action")},
    "discounted_returns": {"rewards": ([1], [[NAN], 1]), "gamma": (1, "share")},
    "corridor_rollout": {
        "theta": ((0, 0), "pair"),
        "max_steps": (5, "positive count"),
        "rng": (0, "rng"),
    },
    "reinforce_update": {"theta": ((0, 0), "pair"), **EPISODE},
    "reinforce_corridor": {
        "n_episodes": (0, "count"),
        **RATES,
        "init_p_right": (0.5, [0, 1, NAN, 2]),
        "max_steps": (5, "positive count"),
        "rng": (0, "rng"),
    },
    "cartpole_step": STEP,
    "cartpole_timed_step": {**STEP, "elapsed": (0, "count")},
    "cartpole_observe": {"state": (REST, "four")},
    "cartpole_reset": {"rng": (0, "rng")},
    "linear_policy": {"theta": (REST, [(NAN,) * 4]), "observation": (REST, "four")},
    "evaluate_policy": {
        "env_name": (ENV, "env"),
        "theta": (REST, "four"),
        "n_episodes": (1, "positive count"),
        "rng": (0, "rng"),
    },
    "annealed_search": PURE | STEPS,
    "simulated_annealing": ON_ENV | EPISODES | STEPS,
    "metropolis_search": PURE | STEPS | HEAT,
    "metropolis_annealing": ON_ENV | EPISODES | STEPS | HEAT,
    "cross_entropy_search": PURE | GAUSSIAN,
    "cross_entropy_method": ON_ENV | GAUSSIAN,
    "reinforce_cartpole_update": {
        "theta": ([REST, REST], [[REST], [REST, (0, 0)], [REST, (NAN,) * 4], 0]),
        "observations": ([REST], [[], [(0, 0)], [(NAN,) * 4]]),
        **EPISODE,
        "gamma": (1, "share"),
    },
    "reinforce_cartpole": {
        "n_episodes": (0, "count"),
        **RATES,
        "gamma": (1, "share"),
        "rng": (0, "rng"),
    },
}


def call(name, **arguments):
    result = getattr(rlref, name)(**arguments)
    return list(result) if name.endswith("_search") else result


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_bad_argument_is_refused_by_name(name):
    good = {argument: value for argument, (value, _) in ARGUMENTS[name].items()}
    call(name, **good)
    for argument, (_, kind) in ARGUMENTS[name].items():
        for bad in BAD[kind] if isinstance(kind, str) else kind:
            with pytest.raises(ValueError, match=rf"^{argument} must .+, not .+") as error:
                call(name, **good | {argument: bad})
            assert "must be None" not in str(error.value)
            if isinstance(bad, int | float | str):
                assert str(error.value).endswith(repr(bad))


HUGE = 10**400, -(10**400), 10**5000  # too long for a float, and the last even for `repr`


def with_a_huge_number(value):
    """`value` with its first number replaced, in each way that no float can hold."""
    if not isinstance(value, list | tuple):
        return HUGE
    return [type(value)([first, *value[1:]]) for first in with_a_huge_number(value[0])]


def in_other_containers(value):
    """`value`, or its first row, in containers that have no order, no numbers or too many."""
    rows = [tuple(row) if isinstance(row, list) else row for row in np.atleast_1d(value).tolist()]
    yield itertools.repeat(rows[0], 10**6 + 1)
    yield from (set(rows), dict.fromkeys(rows), dict(enumerate(rows)), dict.fromkeys(rows).keys())
    yield from ("", "0" * len(rows), bytes(len(rows)), bytearray(len(rows)))
    if np.ndim(value) == 2:
        yield from ([first, *value[1:]] for first in in_other_containers(value[0]))


@pytest.mark.parametrize("name", ARGUMENTS)
def test_huge_numbers_and_other_containers_are_refused_by_name(name):
    good = {argument: value for argument, (value, _) in ARGUMENTS[name].items()}
    for argument in good.keys() - {"env_name", "score"}:
        value = [0.5] if argument == "rng" else good[argument]  # a seed may be of any size
        for bad in (*with_a_huge_number(value), *in_other_containers(value)):
            with pytest.raises(ValueError, match=rf"^{argument} must .+, not .+"):
                call(name, **good | {argument: bad})


@pytest.mark.parametrize("name", ARGUMENTS)
def test_an_iterator_gives_what_its_list_would(name):
    good = {argument: value for argument, (value, _) in ARGUMENTS[name].items()}
    lazy = {key: iter(value) for key, value in good.items() if isinstance(value, list | tuple)}
    np.testing.assert_equal(call(name, **good | lazy), call(name, **good))


def test_an_iterator_is_read_up_to_a_million_numbers():
    assert rlref.discounted_returns((reward for reward in [1, 1, 1]), 0.5) == [1.75, 1.5, 1]
    assert len(rlref.discounted_returns(itertools.repeat(1, 10**6), 1)) == 10**6
    too_long = itertools.repeat(1, 10**6 + 2)
    with pytest.raises(ValueError, match=r"^rewards must"):
        rlref.discounted_returns(too_long, 1)
    assert list(too_long) == [1]  # so one with no end would be refused too


def test_huge_numbers_that_cancel_are_refused():
    with pytest.raises(ValueError, match=r"^state must"):
        rlref.cartpole_step((10**400, -(10**400), 0.0, 0.0), 0)


def test_a_seed_may_be_of_any_size():
    assert rlref.cartpole_reset(10**400) == rlref.cartpole_reset(np.random.default_rng(10**400))


@pytest.mark.parametrize("rewards", [range(1, 4), deque([1, 2, 3]), np.arange(1, 4), (1, 2, 3.0)])
def test_any_sequence_of_numbers_is_read(rewards):
    assert rlref.discounted_returns(rewards, 0.5) == [2.75, 3.5, 3.0]


def test_a_table_is_not_read_as_its_column_labels():
    class Table(list):  # as a data frame behaves
        ndim = 2

    with pytest.raises(ValueError, match=r"^rewards must"):
        rlref.discounted_returns(Table([0, 1]), 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rlref.exact_value(NAN), "p must be a finite number, not nan"),
        (lambda: rlref.exact_value(10**5000), "p must be a finite number, not a huge number"),
        (
            lambda: rlref.reinforce_corridor(2**53 + 1, 0),
            "n_episodes must be at most 9,007,199,254,740,992, not 9007199254740993",
        ),
        (lambda: rlref.exact_value(2), "p must be from 0 to 1, not 2"),
        (lambda: rlref.corridor_step(3, 0), "s must be one of (0, 1, 2), not 3"),
        (
            lambda: rlref.reinforce_corridor(-1, 0),
            "n_episodes must be a whole number, 0 or more, not -1",
        ),
        (lambda: rlref.reinforce_corridor(1, -1), "alpha_theta must be 0 or more, not -1"),
        (
            lambda: rlref.reinforce_corridor(1, 0, 0, 1),
            "init_p_right must be strictly between 0 and 1, not 1",
        ),
        (lambda: rlref.cross_entropy_method(ENV, 4, 1, 3, 4), "n_elite must be at most 3, not 4"),
        (
            lambda: rlref.cross_entropy_method(ENV, 4, extra_iterations=0),
            "extra_iterations must be more than 0, not 0",
        ),
        (lambda: rlref.cartpole_observe([0]), "state must be 4 finite numbers, not [0]"),
        (lambda: rlref.discounted_returns([NAN], 1), "rewards must be finite numbers, not [nan]"),
        (
            lambda: rlref.reinforce_update((0, 0), 0, [2], [1], 0),
            "actions must be a list of (0, 1), not [2]",
        ),
        (
            lambda: rlref.reinforce_cartpole_update([], 0, [], [], [], 0, 0, 0),
            "theta must be 2 rows of 4 finite numbers, not []",
        ),
        (lambda: Tape([1]), "rng must be a tape of draws in [0, 1), not 1.0"),
        (
            lambda: rlref.simulated_annealing(ENV, 3),
            "n_params must be the size of an observation, 4, not 3",
        ),
        (
            lambda: rlref.evaluate_policy(3, REST),
            "env_name must be the id of a Gymnasium environment, not 3",
        ),
        (
            lambda: rlref.evaluate_policy("Acrobot-v1", REST),
            "env_name must be an environment with two actions, not 'Acrobot-v1'",
        ),
        (
            lambda: rlref.evaluate_policy("Blackjack-v1", REST),
            "env_name must be an environment with a vector observation, not 'Blackjack-v1'",
        ),
    ],
)
def test_an_error_says_what_was_wanted_and_what_came(call, message):
    with pytest.raises(ValueError, match=f"^{re.escape(message)}$"):
        call()


def test_a_spent_tape_is_refused():
    with pytest.raises(ValueError, match=r"^rng is a spent tape: all 3 draws are used$"):
        rlref.cartpole_reset(Tape([0.5] * 3))


@pytest.mark.parametrize("draw", [1.0, -0.1, NAN])
def test_a_tape_holds_only_draws_below_one(draw):
    with pytest.raises(ValueError, match=r"^rng must"):
        Tape([0.5, draw])


def test_a_seed_a_generator_and_a_tape_give_the_same_run():
    stream = np.random.default_rng(7).random(2000)
    sources = 7, np.int64(7), np.random.default_rng(7), Tape(stream), stream, stream.tolist()
    assert len({tuple(rlref.simulated_annealing(ENV, 4, 5, 2, rng=s)) for s in sources}) == 1


def test_no_seed_means_fresh_randomness_and_no_global_state():
    before = random.getstate(), np.random.get_state()[1].tolist()
    assert rlref.cartpole_reset() != rlref.cartpole_reset()
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_float32_and_integer_arguments_are_computed_in_float64():
    state = np.float32([0.1, 0.2, 0.03, 0.4])
    assert rlref.cartpole_step(tuple(state), np.int8(1)) == rlref.cartpole_step(state.tolist(), 1)
    assert rlref.exact_value(np.float32(0.3)) == rlref.exact_value(float(np.float32(0.3)))


def test_a_list_that_mixes_in_whole_numbers_is_read_as_floats():
    assert list(map(type, vector("v", [1, 2.0]))) == [float, float]
    assert list(map(type, vector("v", (1, 2.0)))) == [float, float]
    assert vector("v", [1, 2.0]) == (1, 2)


def defaults(function):
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty and p.name != "rng"}


def test_the_public_names_have_the_cores_defaults():
    modules = [importlib.import_module(f"rlref.core.{name}") for name in CORE]
    core = {name: member for module in modules for name, member in vars(module).items()}
    for name in ARGUMENTS:
        assert defaults(getattr(rlref, name)) == defaults(core[name]), name


@pytest.mark.parametrize(
    "call",
    [
        lambda: rlref.reinforce_corridor(5, 1e308, rng=0),
        lambda: rlref.reinforce_update((0, 0), 0, [0, 1, 0], [1e308] * 3, 1),
        lambda: rlref.reinforce_cartpole(5, 1e308, rng=0),
        lambda: rlref.reinforce_cartpole(200, 1e-3, 1e3, rng=0),
        lambda: rlref.reinforce_cartpole_update([REST] * 2, 0, [(9,) * 4], [0], [9], 1e308, 0, 1),
        lambda: rlref.cross_entropy_method(ENV, 4, 2, 3, 2, 1e200, rng=0),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_overflow_is_an_error_and_not_a_silent_nan(call):
    with pytest.raises(ValueError, match=r"^the run has overflowed"):
        call()
