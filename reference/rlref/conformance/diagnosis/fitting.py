"""Fitting CartPole's constants to a port's steps, for slips that the catalogue does not list."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rlref.conformance.evidence.comparison import Steps
from rlref.conformance.faults.fault import COPIED, Copy, Edit, Fault, source
from rlref.core import cartpole
from rlref.core.arguments import Array

CONSTANTS = {
    "GRAVITY": "gravity",
    "FORCE": "force",
    "TAU": "time step",
    "POLE_MASS": "pole mass",
    "CART_MASS": "cart mass",
    "HALF_LENGTH": "half-length",
    "POLE_MASS_LENGTH": "pole mass times half-length",
    "TOTAL_MASS": "total mass",
    "ROD_INERTIA": "the 4/3 factor",
}
LIMITS = {"X_LIMIT": (0, "a cart limit"), "THETA_LIMIT": (2, "an angle limit")}
MOST_CONSTANTS, MOST_STEPS = 3, 300


def setting(name: str, value: str) -> Edit:
    line = re.findall(rf"\n{name} = .*", source(COPIED["cartpole"]))[0]
    return "cartpole", line, f"\n{name} = {value}"


def misfit(steps: Steps, names: Sequence[str], values: Sequence[float] | Array) -> Array:
    """The errors of a model with these constants, in tolerances."""
    edits = [setting(name, f"fitted[{i}]") for i, name in enumerate(names)]
    sin, cos = np.sin(steps.before[2]), np.cos(steps.before[2])
    model = Copy(edits, fitted=values)["cartpole"].advance(steps.before, steps.actions, sin, cos)
    errors: Array = (np.array(model) - steps.after) / np.maximum(steps.tolerances, 1e-300)
    return np.nan_to_num(errors.ravel(), nan=1e30).clip(-1e30, 1e30)


def fitted_constants(steps: Steps) -> Iterator[Fault]:
    """The fewest constants, with the fewest digits, that give the port's steps."""
    from scipy.optimize import least_squares  # slow to import, and needed only on a failure

    chosen = np.unique(np.linspace(0, len(steps.actions) - 1, MOST_STEPS).astype(int))
    few = Steps._make(column[..., chosen] for column in steps)
    for size in range(1, MOST_CONSTANTS + 1):
        for names in itertools.combinations(CONSTANTS, size):
            usual = [getattr(cartpole, name) for name in names]
            exactly: dict[str, Any] = {"xtol": 1e-15, "ftol": 1e-10, "gtol": 1e-15, "max_nfev": 30}
            fit = least_squares(partial(misfit, few, names), usual, method="lm", **exactly)
            if np.abs(fit.fun).max() > 1:
                continue
            for digits in range(1, 18):
                values = [float(f"{value:.{digits}g}") for value in fit.x]
                if np.abs(misfit(steps, names, values)).max() <= 1:
                    yield as_fault(dict(zip(names, values, strict=True)))
                    break


def as_fault(values: dict[str, float]) -> Fault:
    slips = [
        f"{CONSTANTS[name]} = {value!r} (it should be {getattr(cartpole, name)!r})"
        for name, value in values.items()
    ]
    edits = tuple(setting(name, repr(value)) for name, value in values.items())
    clause = "CART-1" if "TAU" in values else "CART-2"
    return Fault("fitted-constants", clause, f"your steps fit {' and '.join(slips)}", edits)


def fitted_limits(steps: Steps) -> Iterator[Fault]:
    for name, (index, what) in LIMITS.items():
        position, others = np.abs(steps.after[index]), steps.after.copy()
        others[index] = 0
        telling = np.logical_not(cartpole.has_failed(others * 1.001))  # type: ignore[arg-type]
        low = position[telling & ~steps.terminated].max(initial=0)
        high = position[telling & steps.terminated].min(initial=np.inf)
        if low < high < np.inf:
            roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
            limit = next((value for value in roundings if low <= value < high), float(low))
            usual = getattr(cartpole, name)
            where = f"of {limit!r}" if high - low < 1e-9 else f"from {low:.8g} to {high:.8g}"
            advice = f"your steps fit {what} {where} (it should be {usual!r})"
            yield Fault("fitted-limit", "CART-3", advice, (setting(name, repr(limit)),))


def fitted_faults(clause: str, steps: Steps | None) -> Iterator[Fault]:
    if steps is not None and len(steps.actions) > len(CONSTANTS):
        if clause in ("CART-1", "CART-2"):
            yield from fitted_constants(steps)
        elif clause == "CART-3":
            yield from fitted_limits(steps)
