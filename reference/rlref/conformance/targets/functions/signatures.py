"""Calling a user's function with the reference's arguments, whatever it renames or fixes."""

import inspect
import sys
from collections.abc import Mapping
from inspect import Parameter
from typing import Any

import numpy as np

from rlref import public
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.stages import Function
from rlref.conformance.targets.errors import UsageError

NO_DEFAULT = Parameter.empty
Parameters = Mapping[str, Parameter]
# The reference has no default for these, but code often fixes them.
MAY_BE_FIXED = ("env_name", "n_params", "gamma")
NOT_A_NUMBER = ("self", "env", "environment", "model", "agent", "net", "optimizer")


def reference_parameters(name: str) -> Parameters:
    return inspect.signature(getattr(public, name)).parameters


def spelled(name: str, parameters: Parameters) -> str:
    bare = [each.replace(annotation=Parameter.empty) for each in parameters.values()]
    return f"{name}{inspect.Signature(bare)}"[:300]


def is_required(parameter: Parameter) -> bool:
    is_variadic = parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return parameter.default is NO_DEFAULT and not is_variadic


def could_stand_for(theirs: Parameter, ours: Parameter, is_spare: bool) -> bool:
    """`is_spare` says that the function has a required parameter for each that is still due."""
    if isinstance(theirs.default, bool):
        return False
    if theirs.name in NOT_A_NUMBER:
        return ours.name == "env_name" and theirs.name.startswith("env")
    if ours.name == "rng":
        return theirs.default in (None, NO_DEFAULT)
    if ours.name == "env_name":
        return is_spare or isinstance(theirs.default, str)
    if ours.name == "n_params":
        return is_spare or theirs.default == 4
    return True


def matched(ours: Parameters, theirs: Parameters) -> dict[str, str]:
    """Their name for each of our parameters. One of another name follows the one before it."""
    names, order = {name: name for name in ours if name in theirs}, list(ours)
    by_position = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    positional = [each for each in theirs.values() if each.kind in by_position]
    place = 0
    for i, parameter in enumerate(positional):
        if parameter.name in ours:
            place = order.index(parameter.name) + 1
            continue
        free = [name for name in order if name not in names]
        due = [name for name in free if is_required(ours[name])]
        n_left = sum(is_required(each) and each.name not in ours for each in positional[i:])
        is_spare = n_left >= len(due)
        skipped = [name for name in due if name not in MAY_BE_FIXED]
        for name in [name for name in free if name in skipped or order.index(name) >= place]:
            if could_stand_for(parameter, ours[name], is_spare):
                names[name], place = parameter.name, order.index(name) + 1
                break
            if name not in MAY_BE_FIXED:
                break
    return names


def misfit(ours: Parameters, theirs: Parameters) -> str | None:
    """Why the function cannot be called as the reference is, if it cannot."""
    names = matched(ours, theirs)
    if extra := [n for n, each in theirs.items() if is_required(each) and n not in names.values()]:
        return f"it is given no {' or '.join(extra)}"
    takes_more = any(each.kind is Parameter.VAR_POSITIONAL for each in theirs.values())
    due = (name for name, each in ours.items() if is_required(each) and name not in MAY_BE_FIXED)
    if not takes_more and (missing := [name for name in due if name not in names]):
        return f"it must take {' and '.join(missing)}"
    return None


class Adapted:
    def __init__(self, operation: Operation, own_name: str, function: Function) -> None:
        ours = reference_parameters(operation.name)
        try:
            theirs: Parameters = inspect.signature(function).parameters
        except ValueError:  # compiled functions may not tell
            theirs = ours
        if reason := misfit(ours, theirs):
            raise UsageError(
                f"{spelled(own_name, theirs)} cannot be called as"
                f" {spelled(operation.name, ours)}: {reason}"
            )
        self.function, self.theirs, self.names = function, theirs, matched(ours, theirs)
        kinds = {parameter.kind for parameter in theirs.values()}
        self.required = [key for key, parameter in ours.items() if is_required(parameter)]
        unnamed = [key for key in ours if key not in self.names]
        self.by_position, self.by_keyword = (
            [key for key in unnamed if kind in kinds and (key in self.required) == is_due]
            for kind, is_due in ((Parameter.VAR_POSITIONAL, True), (Parameter.VAR_KEYWORD, False))
        )
        self.names_rng = "rng" in self.names
        self.takes_rng = self.names_rng or "rng" in self.by_keyword
        self.fixed = {
            key: value
            for key, value in operation.defaults.items()
            if key in unnamed and key not in self.by_position + self.by_keyword
        }
        # An argument equal to its default is left out, so that the port's defaults are judged too.
        self.defaults = {
            key: ours[key].default
            for key, other in self.names.items()
            if key not in self.required and theirs[other].default is not NO_DEFAULT
        }
        self.wrong_defaults = [
            f"the default of {self.names[key]} is {actual!r}; it must be {default!r}"
            for key, default in self.defaults.items()
            if isinstance(actual := theirs[self.names[key]].default, int | float)
            and default not in (None, actual)
        ]
        self.advice = ""  # for when it raises
        if self.names.get("env_name") in NOT_A_NUMBER:
            self.advice = f"; {self.names['env_name']} is an id, so make it with gymnasium.make"
        self.tensors = [name for name, each in theirs.items() if "Tensor" in str(each.annotation)]

    def supports(self, request: Values) -> bool:
        return all(request[key] in (due, FLOAT32.round(due)) for key, due in self.fixed.items())

    def __call__(self, **arguments: Any) -> Any:
        named = {
            self.names[key]: value
            for key, value in arguments.items()
            if key in self.names and (key not in self.defaults or value != self.defaults[key])
        }
        if self.tensors and (torch := sys.modules.get("torch")):
            named |= {
                name: torch.as_tensor(np.asarray(named[name]))
                for name in self.tensors
                if name in named
            }
        leading = []
        due = [self.names.get(key) for key in self.required]
        for name, parameter in self.theirs.items():
            is_leading = name in due or parameter.kind is Parameter.POSITIONAL_ONLY
            if name not in named or not is_leading or parameter.kind is Parameter.KEYWORD_ONLY:
                break
            leading.append(named.pop(name))
        leading += [arguments[key] for key in self.by_position]
        named |= {key: arguments[key] for key in self.by_keyword if key in arguments}
        return self.function(*leading, **named)
