"""Solving for a deviation's number: the value at which a model gives one of the port's numbers."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import numpy as np
import scipy

from rlref.conformance.evidence.functions.distance import allowance
from rlref.conformance.subjects.shared.cases import Answer, Answered, Case, Refusal, as_tuple
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.numbers import Parameter, is_short, roundings
from rlref.conformance.subjects.shared.stages import Alternative, Deviation, Model

GRID_POINTS = 9
Answering = Callable[[Model], Answer]


def grid(parameter: Parameter) -> list[float]:
    if parameter.low < 0:
        return [float(each) for each in np.linspace(parameter.low, parameter.high, GRID_POINTS)]
    return [
        float(each) for each in np.geomspace(max(parameter.low, 1e-13), parameter.high, GRID_POINTS)
    ]


def solved(
    alternative: Alternative,
    model: Model,
    answering: Answering,
    case: Case,
    answer: Values,
    eps: float,
) -> Deviation | None:
    """Uses the first number of the answer that moves smoothly with the deviation's."""
    assert alternative.parameter is not None
    names = [name for name in case.expected if name != "used"]
    actual = [
        (name, i, number) for name in names for i, number in enumerate(as_tuple(answer[name]))
    ]

    @cache
    def numbers(value: float) -> dict[str, tuple[float, ...]]:
        modelled = answering(model.also(alternative.at(value)))
        return {
            name: () if isinstance(modelled, Refusal) else as_tuple(modelled[name])
            for name in names
        }

    def miss(place: tuple[str, int, float], value: float) -> float:
        name, i, number = place
        return numbers(value)[name][i] - number if i < len(numbers(value)[name]) else math.nan

    points = grid(alternative.parameter)
    ends = points[0], points[GRID_POINTS // 2], points[-1]
    moving = (
        place
        for place in actual
        if any(abs(miss(place, a) - miss(place, b)) > 0 for a, b in itertools.pairwise(ends))
    )
    place = next(moving, None)
    if place is None:
        return None
    tolerance = allowance(case.expected[place[0]], [place[2]], eps)
    for low, high in itertools.pairwise(points):
        if miss(place, low) * miss(place, high) <= 0:
            root = crossing(partial(miss, place), low, high, tolerance)
            return next(
                (
                    alternative.at(each)
                    for each in roundings(root)
                    if abs(miss(place, each)) <= tolerance
                ),
                None,
            )
    return None


def crossing(miss: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    def settled(value: float) -> float:
        found = miss(value)
        return 0.0 if not abs(found) > tolerance / 8 else found

    return float(scipy.optimize.brentq(settled, low, high, xtol=1e-300, maxiter=16, disp=False))


def solutions(
    alternative: Alternative,
    model: Model,
    modelled: Callable[[Case, Model], Answer],
    cases: Iterable[Answered],
    eps: float,
) -> Iterator[Deviation]:
    """Any one answer has some solution, so a long number counts only if two give it."""
    earlier: list[float] = []
    for case, answer in cases:
        assert isinstance(answer, dict)
        if found := solved(alternative, model, partial(modelled, case), case, answer, eps):
            (value,) = as_tuple(found.value or 0.0)
            if is_short(value) or any(math.isclose(each, value, rel_tol=1e-5) for each in earlier):
                yield found
            earlier.append(value)
