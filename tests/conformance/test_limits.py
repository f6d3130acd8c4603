"""`serve` refuses what would exhaust it, and nothing that a check asks."""

import pytest

from rlref.conformance.targets.functions import wire
from rlref.conformance.targets.functions.serve import reference_port, reply_to
from rlref.conformance.targets.functions.serve_limits import require_modest, require_short

PORT = reference_port()


def numbers(n, each="0.5"):
    return f"{n}{f' {each}' * n}"


TOO_MUCH = {
    "a long reply": (f"annealed_search 100000 99 1 1 {numbers(100)} -1", "reply must hold"),
    "a long walk": (f"metropolis_search 100 9999 1 1 1 1 {numbers(10000)} -1", "reply must hold"),
    "many candidates": (f"cross_entropy_search 9999 1 999 1 1 0 1 {numbers(999)} -1", "reply must"),
    "episodes of 500 steps": ("evaluate_policy 0 1 9 2 100000 -1", "steps"),
    "learning for long": ("reinforce_cartpole 100000 0.001 0.001 0.99 -1", "steps"),
    "annealing for long": ("simulated_annealing 3000 3000 1 0.9 -1", "steps"),
    "the start is scored too": ("simulated_annealing 0 20001 1 0.9 -1", "steps"),
    "a large population": ("cross_entropy_method 100 100000 1 1 0.5 25 -1", "steps"),
    "a long list": (f"discounted_returns {numbers(1_000_000, '1')} 1", "request must hold"),
    "a long reply to a list": (f"discounted_returns {numbers(900_000, '1')} 0.9", "must hold"),
}
ENOUGH = {
    "the corridor": "reinforce_corridor 5000 0.1 0 0.5 1100 -1",
    "CartPole": f"reinforce_cartpole 5000 0.1 0 0.5 {numbers(600_000)}",
    "annealing": "simulated_annealing 1000 10 1 0.9 -1",
    "a population": "cross_entropy_method 50 200 40 1 0.5 25 -1",
    "a scripted population": f"cross_entropy_search 60 50 200 40 1 0.5 25 {numbers(10000)} -1",
    "many parameters": f"cross_entropy_search 200 10 200 40 1 0.5 25 {numbers(2000)} -1",
    "a long script": f"annealed_search 4 19999 1 1 {numbers(20000)} -1",
    "a long list": f"discounted_returns {numbers(20000)} 1",
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_request_that_needs_too_much_is_refused(name):
    line, reason = TOO_MUCH[name]
    reply = reply_to(PORT, line)[:300]
    assert reply.startswith("error ")
    assert reason in reply


@pytest.mark.parametrize("name", ENOUGH)
def test_the_longest_runs_of_a_check_are_allowed(name):
    require_short(ENOUGH[name])
    require_modest(wire.read_request(ENOUGH[name])[1])


def test_the_largest_reply_fits_in_a_line():
    reply = reply_to(PORT, f"annealed_search 83884 5 1e-100 1 {numbers(6)} -1")
    assert wire.LONGEST_LINE / 2 < len(reply) < wire.LONGEST_LINE
