"""What to try, when a port has no function with an operation's name."""

import ast
import difflib
import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from inspect import Parameter

from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.errors import UsageError
from rlref.conformance.targets.functions.signatures import Parameters, misfit, reference_parameters

Candidates = Mapping[str, Parameters]  # by name, which for a method is `Class.method`
MOST_SUGGESTIONS, MOST_LISTED = 4, 8
# What people call each, beside its own name.
OTHER_WORDS = {
    "discounted_returns": r"returns?\b|discount|to go|\brtg|cumul|q ?vals",
    "softmax_prob_right": r"softmax|prob.*right",
    "score_function": r"grad.*(log|ln)|(log|ln).*grad|eligib",
    "exact_value": r"(true|exact|start|state|analytic).*value|bellman",
    "corridor_rollout": r"rollout|(run|play|generate|sample).*episode",
    "reinforce_corridor": r"reinforce",
    "cartpole_step": r"dynamics|physics|transition|next state|\bstep$",
    "cartpole_reset": r"(initial|start).*state",
    "linear_policy": r"action$|^(act|policy)$",
    "evaluate_policy": r"eval|fitness",
    "simulated_annealing": r"anneal|climb",
    "cross_entropy_method": r"\bcem\b|cross.?entropy",
    "standard_normal": r"gauss|box.?muller|randn",
}
# An operation with the first word in its name is suggested only for a file that has one of these.
SETTINGS = {"corridor": r"corridor", "cartpole": r"cart|pole|9\.8"}


def parameters_in(function: ast.FunctionDef, is_a_method: bool) -> Parameters:
    """A default is not evaluated, so any one stands as None."""
    arguments = function.args.posonlyargs + function.args.args
    n_required = len(arguments) - len(function.args.defaults)
    is_static = "staticmethod" in map(ast.unparse, function.decorator_list)
    return {
        each.arg: Parameter(
            each.arg,
            Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if i < n_required else None,
        )
        for i, each in enumerate(arguments)
        if i or is_static or not is_a_method
    }


def candidates_in(tree: ast.Module) -> Candidates:
    found = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = parameters_in(node, is_a_method=False)
        elif isinstance(node, ast.ClassDef):
            for each in node.body:
                if isinstance(each, ast.FunctionDef):
                    found[f"{node.name}.{each.name}"] = parameters_in(each, is_a_method=True)
    return found


def candidates_of(module: object) -> Candidates:
    found = {}
    for name, member in getattr(module, "__dict__", {}).items():
        if inspect.isroutine(member):
            with suppress(TypeError, ValueError):  # compiled functions may not tell
                found[name] = inspect.signature(member).parameters
    return found


def likely_operation(name: str, parameters: Parameters, text: str) -> str | None:
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name.rpartition(".")[2]).lower().strip()
    likely = difflib.get_close_matches(words.replace(" ", "_"), OPERATIONS, n=1, cutoff=0.8)
    for operation, said in OTHER_WORDS.items():
        needs = (pattern for word, pattern in SETTINGS.items() if word in operation)
        if re.search(said, words) and all(re.search(pattern, text) for pattern in needs):
            likely.append(operation)
    return next((n for n in likely if not misfit(reference_parameters(n), parameters)), None)


def nothing_found(place: str, candidates: Candidates, tree: ast.Module | None) -> UsageError:
    text = f"{place} {ast.unparse(tree) if tree else ' '.join(candidates)}".lower()
    classes = [name.removesuffix(".step") for name in candidates if name.endswith(".step")]
    environments = [each for each in classes if f"{each}.reset" in candidates]
    tips = [f"--gym {place}:{n}" for n in environments if re.search(SETTINGS["cartpole"], text)]
    names = [
        name
        for name in candidates
        if name.partition(".")[0] not in environments and "__" not in name
    ]
    for name in names:
        if operation := likely_operation(name, candidates[name], text):
            tips.append(f"--use {operation}={name}")
    if tips:
        advice = f"try {', or '.join(tips[:MOST_SUGGESTIONS])}"
    else:
        has = f"; it has {', '.join(names[:MOST_LISTED])}" if names else ""
        advice = f"point at one with --use OPERATION=NAME, as in discounted_returns=mine{has}"
    return UsageError(f"{place} has no function with an operation's name: {advice}")
