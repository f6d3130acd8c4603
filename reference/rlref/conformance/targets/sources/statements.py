"""What each top-level statement of a program binds, reads and changes, read without running it."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
FILLING_METHODS = {"append", "extend", "insert", "add", "update", "setdefault", "fill", "sort"}
# With these a statement can bind any name.
REFLECTION = {"globals", "exec"}


def run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those within it, but for the bodies of functions."""
    yield node
    for child in ast.iter_child_nodes(node):
        is_a_body = isinstance(node, FUNCTIONS) and (
            child is node.body or isinstance(child, ast.stmt)
        )
        if not is_a_body:
            yield from run_at_once(child)


def root_name(node: ast.AST) -> str | None:
    """`a`, of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def bound_in(node: ast.AST) -> set[str]:
    """The names that a statement binds in the scope that it stands in."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.Name(name, ast.Store() | ast.Del()):
            return {name}
        case ast.alias(name, asname):
            return {asname or name.partition(".")[0]}
    if isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
        return set()
    return set().union(*map(bound_in, ast.iter_child_nodes(node)))


def declared_global(node: ast.AST) -> set[str]:
    return {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}


def parameters_of(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[str]:
    return [each.arg for each in ast.iter_child_nodes(function.args) if isinstance(each, ast.arg)]


def locals_of(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    body = function.body if isinstance(function.body, list) else []
    return set(parameters_of(function)).union(*map(bound_in, body)) - declared_global(function)


def read_in(node: ast.AST) -> set[str]:
    """The names that it may read from outside, now or when its functions are called."""
    match node:
        case ast.Name(name, ast.Load()):
            return {name}
        case ast.Constant(str(text)) if found := re.fullmatch(r"[\w.]+:(\w+)", text):
            return {found[1]}  # an entry point, such as "envs:CartPole"
    children = list(ast.iter_child_nodes(node))
    names = set[str]().union(*map(read_in, children))
    if isinstance(node, FUNCTIONS):
        outside = (
            each for each in children if each is not node.body and not isinstance(each, ast.stmt)
        )
        return (names - locals_of(node)).union(*map(read_in, outside))
    if isinstance(node, COMPREHENSIONS):
        targets = set[str]().union(*(bound_in(each.target) for each in node.generators))
        return names - targets | read_in(node.generators[0].iter)
    if isinstance(node, ast.AugAssign):
        return names | bound_in(node.target)
    return names


def changed_in(nodes: Iterator[ast.AST]) -> set[str]:
    """The names whose objects these nodes write to."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            found.add(root_name(node))
        elif isinstance(node, ast.AugAssign):
            found.add(root_name(node.target))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            # A call whose result is used, as that of `np.append` is, fills nothing.
            found.add(root_name(node.value) if called_name(node.value) in FILLING_METHODS else None)
        elif isinstance(node, ast.Call) and called_name(node) == "setattr" and node.args:
            found.add(root_name(node.args[0]))
    return set(filter(None, found))


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    functions: Mapping[str, ast.FunctionDef]  # all those at the top of its program

    @cached_property
    def binds(self) -> set[str]:
        return bound_in(self.node)

    @cached_property
    def reads(self) -> set[str]:
        return read_in(self.node)

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in run_at_once(self.node) if isinstance(node, ast.Call)]

    @cached_property
    def functions_run(self) -> list[ast.FunctionDef]:
        """Those of the program that it may call, however indirectly."""
        names = [root_name(call) for call in self.calls]
        names += map(root_name, getattr(self.node, "decorator_list", ()))
        found: list[ast.FunctionDef] = []
        for name in names:
            if name and name in self.functions and self.functions[name] not in found:
                found.append(self.functions[name])
                names += read_in(found[-1])
        return found

    @cached_property
    def writes(self) -> set[str]:
        """The names that it binds, or whose objects it may change."""
        names = self.binds | changed_in(run_at_once(self.node))
        for function in self.functions_run:
            names |= declared_global(function) | changed_in(ast.walk(function)) - locals_of(
                function
            )
        for call in self.calls:
            if callee := self.functions.get(getattr(call.func, "id", "")):
                given = dict(zip(parameters_of(callee), call.args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
                changed = changed_in(ast.walk(callee)) & given.keys()
                names |= set(filter(None, (root_name(given[name]) for name in changed)))
        return names

    @cached_property
    def may_bind_anything(self) -> bool:
        called = {getattr(call.func, "id", "") for call in self.calls}
        called.update(*map(read_in, self.functions_run))
        return "*" in self.binds or not called.isdisjoint(REFLECTION)
