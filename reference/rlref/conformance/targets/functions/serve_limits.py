"""What one request to `serve` may need, so that none can exhaust its memory or keep it for long."""

import math

from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.targets.functions.wire import LONGEST_LINE, Garbled
from rlref.core.cartpole import TIME_LIMIT

LARGEST_COUNT = 100_000
MOST_STEPS = 10_000_000
MOST_NUMBERS_IN_A_REQUEST = 1_000_000
# Even when every number is as long as a float64 can be, the reply fits in a line.
MOST_NUMBERS_IN_A_REPLY = LONGEST_LINE // len("-1.2345678901234567e-100 ")
SHORT_FIELDS = 8  # a search's reply also holds lengths, a score, α and the count of draws


def require_short(line: str) -> None:
    """This comes before the numbers are read, as they take many times the room of their text."""
    _name, *numbers = line.split(maxsplit=MOST_NUMBERS_IN_A_REQUEST + 1) or [""]
    if len(numbers) > MOST_NUMBERS_IN_A_REQUEST:
        raise Garbled(f"a request must hold at most {MOST_NUMBERS_IN_A_REQUEST} numbers")


def require_modest(request: Values) -> None:
    for name, value in request.items():
        if isinstance(value, int) and value > LARGEST_COUNT:
            raise Garbled(f"{name} must be at most {LARGEST_COUNT}")
    if len(request.get("rewards", ())) > LARGEST_COUNT:  # the reply may have a return for each
        raise Garbled(f"rewards must hold at most {LARGEST_COUNT} numbers")
    if "scores" in request:  # a scripted search plays no episode, but reports every candidate
        if (numbers := numbers_in_the_reply(request)) > MOST_NUMBERS_IN_A_REPLY:
            raise Garbled(
                f"the reply must hold at most {MOST_NUMBERS_IN_A_REPLY} numbers, not {numbers}:"
                " ask for fewer candidates or a smaller n_params"
            )
    elif (steps := most_steps(request)) > MOST_STEPS:
        raise Garbled(
            "the product of the episodes and the steps that each may take must be at most"
            f" {MOST_STEPS}, not {steps}"
        )


def candidates(request: Values) -> int:
    """How many policies are tried. The annealed searches score their start too."""
    n_iter: int = max(request.get("n_iter", 0), 0)
    return n_iter * int(request["population"]) if "population" in request else n_iter + 1


def numbers_in_the_reply(request: Values) -> int:
    """Every candidate, and then the best one, or a mean and a deviation."""
    return int(request["n_params"]) * (candidates(request) + 2) + SHORT_FIELDS


def most_steps(request: Values) -> int:
    episodes = request.get("n_episodes", 1), request.get("n_eval_episodes", 1)
    return int(candidates(request) * math.prod(episodes) * request.get("max_steps", TIME_LIMIT))
