"""A program less its training: the statements that some of its definitions need.

A statement that may write to anything they read is always run, however long it takes. So leaving
the others out changes no answer.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from rlref.conformance.targets.sources.absent import failing_on_use
from rlref.conformance.targets.sources.statements import (
    DEFINITIONS,
    Statement,
    called_name,
    root_name,
    run_at_once,
)

# A library's own state cannot be read off the program, so calls into one go by their names.
SETS_SOMETHING_UP = re.compile(
    r"^(register|config|set|use|seed|manual_seed|update|enable|chdir|addsitedir)"
)
IS_WORK = re.compile(
    r"^_?(train|learn|fit|run|main|play|eval|test|simulate|sleep|input|exit|quit|close"
    r"|print|display|show|plot|render|save|dump|write|system)"
)


def is_main_guard(node: ast.stmt) -> bool:
    guards = "__name__ == '__main__'", "'__main__' == __name__"
    return isinstance(node, ast.If) and ast.unparse(node.test) in guards


class Program:
    def __init__(self, tree: ast.Module) -> None:
        functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        self.statements: list[Statement] = []
        self.guarded: set[Statement] = set()  # they run only for a name that nothing else binds
        for node in tree.body:
            if isinstance(node, ast.If) and is_main_guard(node):
                guarded = [Statement(each, functions) for each in node.body]
                self.guarded.update(guarded)
                self.statements += guarded + [Statement(each, functions) for each in node.orelse]
            else:
                self.statements.append(Statement(node, functions))
        self.ordinary = [each for each in self.statements if each not in self.guarded]
        self.bound = set[str]().union(*(each.binds for each in self.ordinary))
        self.imported = set[str]().union(*(each.binds for each in self.statements if imports(each)))

    def serves(self, statement: Statement, names: set[str]) -> bool:
        if statement in self.guarded:
            names = names - self.bound
        elif statement.may_bind_anything:
            return True
        if not names.isdisjoint(statement.writes):
            return True
        # Such as `parser.add_argument(...)`, but not `agent.train()`.
        node = statement.node
        is_a_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        is_a_method = is_a_call and isinstance(statement.calls[0].func, ast.Attribute)
        return (
            is_a_method
            and root_name(statement.calls[0]) in names - self.imported
            and not looks_like_work(statement)
        )

    def needed_for(self, wanted: Collection[str]) -> set[Statement]:
        names, needed = set(wanted), set[Statement]()
        while new := [s for s in self.statements if s not in needed and self.serves(s, names)]:
            needed.update(new)
            names.update(*(each.reads for each in new))
        return needed

    def names_read(self, wanted: Collection[str]) -> set[str]:
        return set(wanted).union(*(each.reads for each in self.needed_for(wanted)))

    def settings(self, needed: set[Statement]) -> Iterator[Statement]:
        """Statements that may matter for their effect on a library. They are allowed to fail."""
        read = set[str]().union(*(each.reads for each in self.statements))
        last = max((self.statements.index(each) for each in needed), default=-1)
        for place, statement in enumerate(self.statements):
            if statement in self.guarded or statement in needed:
                continue
            if imports(statement):
                if statement.binds.isdisjoint(read) and place < last:
                    yield statement
            elif self.is_a_setting(statement):
                yield statement

    def is_a_setting(self, statement: Statement) -> bool:
        if isinstance(statement.node, DEFINITIONS) or looks_like_work(statement):
            return False
        if (statement.writes - statement.binds) & self.imported:  # such as `os.environ[...] = ...`
            return True
        calls = [
            node.value
            for node in run_at_once(statement.node)
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        ]
        return any(
            SETS_SOMETHING_UP.match(called_name(call))
            for call in calls
            if root_name(call) in self.imported or root_name(call) in statement.functions
        )

    def definitions(self, wanted: Collection[str]) -> ast.Module:
        needed = self.needed_for(wanted)
        optional: set[Statement] = set()
        for setting in self.settings(needed):
            group = self.needed_for(setting.reads) - needed
            if not any(map(looks_like_work, group)):
                optional |= {setting, *group}
        body: list[ast.stmt] = []
        for each in self.statements:
            if is_a_future(each):
                body.append(each.node)
            elif each in needed and isinstance(each.node, ast.Import | ast.ImportFrom):
                is_vital = not each.binds.isdisjoint({"*", *wanted})
                body += [each.node] if is_vital else failing_on_use(each.node)
            elif each in needed:
                body.append(each.node)
            elif each in optional:
                body.append(allowed_to_fail(each.node))
        return ast.fix_missing_locations(ast.Module(body, []))


def imports(statement: Statement) -> bool:
    is_a_definition = isinstance(statement.node, DEFINITIONS)
    return not is_a_definition and any(
        isinstance(n, ast.alias) for n in run_at_once(statement.node)
    )


def is_a_future(statement: Statement) -> bool:
    return getattr(statement.node, "module", None) == "__future__"


def looks_like_work(statement: Statement) -> bool:
    """Whether it loops, or calls something that by its name trains, waits or shows."""
    nodes: Sequence[ast.AST] = [
        *run_at_once(statement.node),
        *(node for function in statement.functions_run for node in ast.walk(function)),
    ]
    has_a_loop = any(isinstance(node, ast.For | ast.While) for node in nodes)
    return has_a_loop or any(IS_WORK.match(called_name(call)) for call in statement.calls)


def allowed_to_fail(node: ast.stmt) -> ast.stmt:
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
    return ast.copy_location(ast.Try([node], [handler], [], []), node)
