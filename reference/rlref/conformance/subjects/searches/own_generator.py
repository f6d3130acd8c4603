"""What the searches share when the draws are the port's own."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rlref.conformance.subjects.cartpole.scripted_episodes import (
    acted_on,
    episodes_of,
    scripted_lengths,
)
from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS
from rlref.conformance.subjects.shared.claims import Breach, near
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import Uncountable
from rlref.conformance.subjects.shared.samples import Numbers, Sampling, outcomes

SIX_SCORES = (3, 1, 4, 4, 2, 6)
ORIGIN = (0.0,) * N_OBSERVATIONS


def as_rows(answer: Record, n_params: int, n_rows: int) -> Any:
    """The candidates, if there are as many as there should be and all are finite."""
    candidates = np.array(answer.candidates)
    if candidates.size == n_params * n_rows and np.isfinite(candidates).all():
        return candidates.reshape(n_rows, n_params)
    return None


def miscounted(clause: str, answer: Record, n_params: int, n_rows: int) -> Iterator[Breach]:
    yield from near(clause, "points scored", len(answer.candidates) / n_params, n_rows)
    yield Breach(clause, "candidates", "finite numbers", "NaN or infinity")


def final_theta(inputs: tuple[float, ...], n: int) -> Sampling:
    """Of a search on CartPole."""

    def numbers(answer: Record) -> Numbers:
        return *answer.theta, sum(map(abs, answer.theta))

    columns = (*(f"theta[{i}]" for i in range(N_OBSERVATIONS)), "the size of theta")
    return outcomes(inputs, n, columns, numbers)


def final_fields(inputs: tuple[float | Numbers, ...], *fields: str) -> Sampling:
    """Of a scripted search over one parameter: its last candidate, and these fields."""

    def numbers(answer: Record) -> Numbers:
        return [*np.hstack([answer.candidates[-1:], *(getattr(answer, name) for name in fields)])]

    return outcomes(inputs, 600, ("the last candidate", *fields), numbers)


def played_the_winners(
    clause: str, winners: Sequence[int], given: Record, answer: Record, oracle: Oracle
) -> Iterator[Breach]:
    """The θ that is returned must be the one that played the best-scoring episodes."""
    episodes = episodes_of(answer)
    lengths = scripted_lengths(given, len(episodes))
    for k in winners:
        for breach in acted_on(clause, answer.theta, k, episodes[k][: lengths[k]], oracle):
            what = f"{breach.field}, the best-scoring, which the theta returned did not play"
            yield breach._replace(field=what)


def even_step(first: float, second: float, third: float) -> float:
    if third - second != second - first:  # as when draws are taken in blocks
        raise Uncountable
    return second - first
