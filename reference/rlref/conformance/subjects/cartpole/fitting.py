"""Fitting CartPole's constants and limits to a port's steps, for slips that no stage lists."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from rlref.conformance.subjects.cartpole import episode_stages, motion_stages
from rlref.conformance.subjects.cartpole.inputs import COMPONENTS, LIMITS, placed
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.shared.cases import Answer, Answered, Refusal
from rlref.conformance.subjects.shared.error_bounds import leeway
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Deviation, Model, Stage
from rlref.core import cartpole
from rlref.core.notation import Array, Vector

MOST_CONSTANTS, MOST_STEPS = 3, 300


class Steps(NamedTuple):
    """Steps that a port made, with a row for each component of the state."""

    before: Array
    actions: Array
    after: Array
    tolerances: Array
    terminated: NDArray[np.bool_]


class Unknown(NamedTuple):
    """A stage whose result is one number."""

    what: str
    stage: Stage[Any]
    usual: float
    clause: str


CONSTANTS = (
    Unknown("gravity", motion_stages.gravity, cartpole.GRAVITY, "CART-2"),
    Unknown("force", motion_stages.force, cartpole.FORCE, "CART-2"),
    Unknown("time step", motion_stages.tau, cartpole.TAU, "CART-1"),
    Unknown("pole mass", motion_stages.pole_mass, cartpole.POLE_MASS, "CART-2"),
    Unknown("cart mass", motion_stages.cart_mass, cartpole.CART_MASS, "CART-2"),
    Unknown("half-length", motion_stages.half_length, cartpole.HALF_LENGTH, "CART-2"),
    Unknown(
        "pole mass times half-length",
        motion_stages.pole_mass_length,
        cartpole.POLE_MASS_LENGTH,
        "CART-2",
    ),
    Unknown("total mass", motion_stages.total_mass, cartpole.TOTAL_MASS, "CART-2"),
    Unknown("the 4/3 factor", motion_stages.rod_inertia, cartpole.ROD_INERTIA, "CART-2"),
)
LIMITS_BY_COMPONENT = {
    0: Unknown("a cart limit", episode_stages.x_limit, cartpole.X_LIMIT, "CART-3"),
    2: Unknown("an angle limit", episode_stages.theta_limit, cartpole.THETA_LIMIT, "CART-3"),
}


def answered_steps(answered: Sequence[Answered], precision: Precision) -> Steps:
    pairs = [(case, answer) for case, answer in answered if not isinstance(answer, Refusal)]
    after = np.array([[answer[name] for _, answer in pairs] for name in COMPONENTS])
    due = [[case.expected[name] for case, _ in pairs] for name in COMPONENTS]
    expected = np.array([[each.value for each in row] for row in due])
    tolerances = np.array([[each.tolerance for each in row] for row in due])
    return Steps(
        np.reshape([case.request["state"] for case, _ in pairs], (-1, 4)).T,
        np.array([case.request["action"] for case, _ in pairs]),
        after,
        leeway(tolerances, after - expected, precision),
        np.array([answer["terminated"] == 1 for _, answer in pairs], dtype=bool),
    )


def fixed_at(value: float) -> Callable[..., float]:
    return lambda *_: value


def with_constants(unknowns: Sequence[Unknown], values: Vector) -> Deviation:
    pairs = list(zip(unknowns, values, strict=True))
    slips = [f"{each.what} = {value!r} (it should be {each.usual!r})" for each, value in pairs]
    picks = {each.stage: fixed_at(value) for each, value in pairs}
    clause = min(each.clause for each in unknowns)
    return Deviation("fitted-constants", clause, f"your steps fit {' and '.join(slips)}", picks)


def misfit(steps: Steps, model: Model, unknowns: Sequence[Unknown], values: Vector) -> Array:
    """The errors of the model with these constants, in tolerances."""
    physics = Physics(model.also(with_constants(unknowns, values)))
    sin, cos = np.sin(steps.before[2]), np.cos(steps.before[2])
    after = np.array(physics.advance(steps.before, steps.actions, sin, cos))
    errors: Array = (after - steps.after) / np.maximum(steps.tolerances, 1e-300)
    return np.nan_to_num(errors.ravel(), nan=1e30).clip(-1e30, 1e30)


def fitted_constants(steps: Steps, model: Model) -> Iterator[Deviation]:
    """The fewest constants, with the fewest digits, that give the port's steps."""
    chosen = np.unique(np.linspace(0, len(steps.actions) - 1, MOST_STEPS).astype(int))
    few = Steps._make(column[..., chosen] for column in steps)
    exactly: dict[str, Any] = {"xtol": 1e-15, "ftol": 1e-10, "gtol": 1e-15, "max_nfev": 30}
    for size in range(1, MOST_CONSTANTS + 1):
        for unknowns in itertools.combinations(CONSTANTS, size):
            errors, usual = partial(misfit, few, model, unknowns), [each.usual for each in unknowns]
            fit = scipy.optimize.least_squares(errors, usual, method="lm", **exactly)
            if np.abs(fit.fun).max() > 1:
                continue
            for digits in range(1, 18):
                values = [float(f"{value:.{digits}g}") for value in fit.x]
                if np.abs(misfit(steps, model, unknowns, values)).max() <= 1:
                    yield with_constants(unknowns, values)
                    break


def fitted_limits(steps: Steps, model: Model) -> Iterator[Deviation]:
    for index, (what, stage, usual, clause) in LIMITS_BY_COMPONENT.items():
        position, others = np.abs(steps.after[index]), steps.after.copy()
        others[index] = 0
        telling = np.logical_not(model.part(Physics).has_failed(others * 1.001))
        low = position[telling & ~steps.terminated].max(initial=0)
        high = position[telling & steps.terminated].min(initial=np.inf)
        if low < high < np.inf:
            roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
            limit = next((value for value in roundings if low <= value < high), float(low))
            where = f"of {limit!r}" if high - low < 1e-9 else f"from {low:.8g} to {high:.8g}"
            advice = f"your steps fit {what} {where} (it should be {usual!r})"
            yield Deviation("fitted-limit", clause, advice, {stage: fixed_at(limit)})


def fitted_deviations(clause: str, steps: Steps, model: Model) -> Iterator[Deviation]:
    if len(steps.actions) > len(CONSTANTS):
        if clause in ("CART-1", "CART-2"):
            yield from fitted_constants(steps, model)
        elif clause == "CART-3":
            yield from fitted_limits(steps, model)


def close_in_on_the_limits(step_from: Callable[[tuple[float, ...]], Answer | None]) -> None:
    """Bisect for where the port really fails, so that only the true limit can reproduce it."""
    for (index, limit), side in itertools.product(LIMITS, (1, -1)):
        low, high = 0.0, 4 * limit
        for _ in range(56):
            middle = (low + high) / 2
            if (answer := step_from(placed(index, side * middle))) is None:
                break
            fails = isinstance(answer, Refusal) or answer["terminated"]
            low, high = (low, middle) if fails else (middle, high)
