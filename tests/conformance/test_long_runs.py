"""Faults that show only late in a run, or in a long episode."""

import inspect
import sys

import numpy as np
import pytest

import rlref
from rlref.conformance.evidence.functions.vector_files import stored_long_runs
from rlref.conformance.subjects.cartpole import known_episodes
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.cartpole.own_generator import LONGEST_PUSHED_LEFT, SHORTEST
from rlref.conformance.subjects.shared.precision import PRECISIONS
from rlref.conformance.subjects.shared.stages import REFERENCE
from rlref.conformance.subjects.table import OPERATIONS
from tests.fakes import partial_port

PHYSICS = REFERENCE.part(Physics)
CLIPPED = "cartpole", "x_dot + TAU * x_acc,", "min(max(x_dot + TAU * x_acc, -{0}), {0}),"
WHOLE_RUNS = "simulated_annealing", "cross_entropy_method", "reinforce_cartpole"
NOT_SQUARED = "cartpole", "(theta_dot * theta_dot)", "theta_dot"
NO_CART_LIMIT = "cartpole", "X_LIMIT = 2.4", "X_LIMIT = 99"
LIMIT_400 = "cartpole", "TIME_LIMIT = 500", "TIME_LIMIT = 400"
BOOTSTRAPS = (
    "reinforce_on_cartpole",
    "    discount = 1.0",
    "    if len(actions) == 500:\n"
    "        returns = [g + gamma ** (500 - t) * w for t, g in enumerate(returns)]\n"
    "    discount = 1.0",
)
SLOWS_DOWN = (
    "reinforce_on_cartpole",
    "alpha_theta, alpha_w, gamma\n",
    "alpha_theta / (1 + k // 4000), alpha_w, gamma\n",
)
STOPS_WHEN_SOLVED = (
    "reinforce_on_cartpole",
    "totals[k] = sum(rewards)",
    "totals[k] = sum(rewards)\n        if k > 98 and totals[k - 99 : k + 1].min() == 500: break",
)
RESTS_WHEN_SOLVED = (
    "reinforce_on_cartpole",
    "        theta, w = reinforce_cartpole_update(",
    "        if k < 50 or totals[k - 50 : k].min() < 475: theta, w = reinforce_cartpole_update(",
)
GIVES_UP = (
    "annealing",
    "    for _ in range(n_iter):\n",
    "    first = alpha\n    for _ in range(n_iter):\n        if _ == 250: alpha = first\n",
)
STOPS_REFITTING = (
    "cross_entropy",
    "        mean, sigma = refit(",
    "        if t < 45: mean, sigma = refit(",
)


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize(
    ("operation", "edit"),
    [
        ("evaluate_policy", NO_CART_LIMIT),
        ("evaluate_policy", ("cartpole", "X_LIMIT = 2.4", "X_LIMIT = 2.5")),
        ("evaluate_policy", (*CLIPPED[:2], CLIPPED[2].format(2.5))),
        ("evaluate_policy", NOT_SQUARED),
        ("simulated_annealing", NOT_SQUARED),
        ("cross_entropy_method", NOT_SQUARED),
        ("simulated_annealing", NO_CART_LIMIT),
        ("simulated_annealing", GIVES_UP),
        ("metropolis_annealing", LIMIT_400),
        ("annealed_search", GIVES_UP),
        ("cross_entropy_search", STOPS_REFITTING),
        ("cross_entropy_method", STOPS_REFITTING),
        ("cross_entropy_method", LIMIT_400),
        ("reinforce_cartpole", NO_CART_LIMIT),
        ("reinforce_cartpole", BOOTSTRAPS),
        ("reinforce_cartpole", SLOWS_DOWN),
        ("reinforce_cartpole", STOPS_WHEN_SOLVED),
        ("reinforce_cartpole", RESTS_WHEN_SOLVED),
        ("evaluate_policy", ("cartpole", "theta_acc * cos / TOTAL_MASS", "theta_acc / TOTAL_MASS")),
    ],
)
def test_a_fault_inside_a_whole_run_is_caught(operation, edit, precision):
    port = partial_port(operation, edit)
    port.RLREF_PRECISION = precision
    assert rlref.check(python=port).exit_status == 1


@pytest.mark.parametrize("limit", ["THETA_LIMIT = 0.20944", "X_LIMIT = 2.3999", "GRAVITY = 9.801"])
@pytest.mark.parametrize("operation", ["evaluate_policy", *WHOLE_RUNS])
def test_a_constant_that_is_a_little_off_inside_a_whole_run_is_caught(operation, limit):
    edit = "cartpole", "TIME_LIMIT = 500", f"TIME_LIMIT = 500\n{limit}"
    assert rlref.check(python=partial_port(operation, edit)).exit_status == 1


def test_a_learners_long_episodes_reach_the_carts_top_speed():
    port = partial_port("reinforce_cartpole", (*CLIPPED[:2], CLIPPED[2].format(5)))
    assert rlref.check(python=port).exit_status == 1


def test_no_list_is_longer_than_promised_and_a_port_that_cannot_loop_is_not_blamed():
    program = """
import sys, types
import rlref
from rlref.conformance.targets.functions.module import ModulePort
from rlref.conformance.targets.functions.serve import serve

class Fixed(rlref.Tape):
    def random(self):
        assert len(self.draws) <= 20_000
        self.used += 1
        return self.draws[self.used - 1]

port = ModulePort(types.SimpleNamespace(reinforce_cartpole=rlref.reinforce_cartpole), Fixed)
serve(port, sys.stdin.buffer, sys.stdout.buffer)
"""
    (note,) = rlref.assert_conforms([sys.executable, "-c", program]).notes
    assert "does not loop" in note


@pytest.mark.parametrize("precision", PRECISIONS.values(), ids=PRECISIONS)
def test_long_runs_reach_each_default_size(precision):
    for name in (name for name, operation in OPERATIONS.items() if operation.long_runs):
        requests = [case.request for case in stored_long_runs(OPERATIONS[name], precision)]
        for size, parameter in inspect.signature(getattr(rlref, name)).parameters.items():
            if isinstance(parameter.default, int):
                assert max(request[size] for request in requests) >= parameter.default, (name, size)


def lengths(theta, states, noise, steps, strays=0):
    rng, found = np.random.default_rng(0), np.full(states.shape[1], steps)
    first_stray = rng.integers(1, steps, len(found))
    for step in range(1, steps):
        actions = (theta * states).sum(axis=0) > 0
        actions ^= (first_stray <= step) & (step < first_stray + strays)
        states = np.array(PHYSICS.advance(states, actions, np.sin(states[2]), np.cos(states[2])))
        states += rng.normal(0, noise, states.shape)
        found[PHYSICS.has_failed(states) & (found > step)] = step
    return found


@pytest.mark.parametrize("known", known_episodes.KNOWN_EPISODES)
def test_a_known_episode_keeps_its_length_under_heavy_rounding(known):
    # In float32 a step rounds the pole's angle by about 1e-8, and its speed by about 1e-7.
    n, slack = 3000, known.slack
    theta = np.array(known.theta)[:, None] + np.random.default_rng(1).uniform(-slack, slack, (4, n))
    for u in known.start, 1 - known.start:
        states, steps = np.full((4, n), -0.05 + 0.1 * u), min(known.longest + 9, 500)
        found = lengths(theta, states, 3e-6, steps, known.strays)
        assert known.shortest <= found.min() <= found.max() <= known.longest


def starts():
    rng = np.random.default_rng(2)
    return np.hstack([rng.uniform(-0.05, 0.05, (4, 3000)), rng.choice([-0.05, 0.05], (4, 300))])


@pytest.mark.parametrize("theta", known_episodes.ALWAYS_LASTING)
def test_a_lasting_policy_lasts_from_every_start(theta):
    assert lengths(np.array(theta)[:, None], starts(), 1e-5, 600).min() == 600


def test_an_episode_that_is_pushed_one_way_takes_8_to_11_steps():
    found = lengths(np.zeros((4, 1)), starts(), 0, 20)
    assert (found.min(), found.max()) == (SHORTEST, LONGEST_PUSHED_LEFT)
