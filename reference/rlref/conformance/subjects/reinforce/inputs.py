"""Episodes to learn from, for both environments."""

from rlref.conformance.subjects.shared.inputs import InputSource
from rlref.core.notation import ACTIONS


def any_length(source: InputSource) -> int:
    return source.integer(1, source.among(1, 3, 3, 12, 12, 50, 50, 300))


def any_rewards(source: InputSource, n: int, usual: float) -> tuple[float, ...]:
    return source.bulk().reals(n, source.among(2, 200)) if source.one_in(2) else (usual,) * n


def any_actions(source: InputSource, n: int) -> tuple[int, ...]:
    bulk = source.bulk()
    return tuple(bulk.among(*ACTIONS) for _ in range(n))


def any_gamma(source: InputSource) -> float:
    return source.among(1, 0.99, source.real(0, 1), source.real(0.9, 1))
