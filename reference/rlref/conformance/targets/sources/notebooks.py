"""A Jupyter notebook's cells, as one Python program."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rlref.conformance.targets.errors import UsageError

LARGEST_NOTEBOOK = 2**28
# These run the Python that they are given. Every other magic, and the shell, is left out.
RUNS_ITS_CODE = ("time", "capture", "prun")


class Notebook(NamedTuple):
    tree: ast.Module
    broken_cells: dict[int, tuple[str, SyntaxError]]  # by their place among all the cells


def code_cells(path: Path) -> Iterator[tuple[int, str]]:
    import nbformat

    if path.stat().st_size > LARGEST_NOTEBOOK:
        raise UsageError(f"{path} is larger than a notebook may be (256 MiB); clear its outputs")
    try:
        with warnings.catch_warnings(action="ignore"):
            text = path.read_text(encoding="utf-8-sig")
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        cells = [(cell.cell_type, str(cell.source)) for cell in notebook.cells]
    except Exception as error:  # nbformat raises whatever a malformed file happens to cause
        raise UsageError(f"{path} is not a notebook that can be read: {str(error)[:200]}") from None
    if not str(language).lower().startswith("python"):
        raise UsageError(f"{path} is a notebook in {language}; check it through the protocol")
    return ((n, source) for n, (kind, source) in enumerate(cells, 1) if kind == "code")


def magic_code(statement: ast.stmt) -> str | None:
    """What stands in place of a magic, if the statement is one."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))), arguments)):
            words = [each.value for each in arguments if isinstance(each, ast.Constant)]
            return str(words[-1]) if len(words) > 1 and words[0] in RUNS_ITS_CODE else ""
    return None


class WithoutMagics(ast.NodeTransformer):
    def visit_Expr(self, statement: ast.Expr) -> ast.stmt | list[ast.stmt]:
        if (code := magic_code(statement)) is None:
            return statement
        return cell_tree(code).body or ast.copy_location(ast.Pass(), statement)


def cell_tree(source: str) -> ast.Module:
    from IPython.core.inputtransformer2 import TransformerManager

    tree = ast.parse(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]
    WithoutMagics().visit(tree)
    return tree


def read_notebook(path: Path) -> Notebook:
    statements, broken = [], {}
    for number, source in code_cells(path):
        try:
            statements += cell_tree(source).body
        except SyntaxError as error:
            broken[number] = source, error
    futures = [each for each in statements if getattr(each, "module", None) == "__future__"]
    body = futures + [each for each in statements if each not in futures]
    # Tracebacks would otherwise quote the notebook's JSON.
    text = ast.unparse(ast.Module(body, []))
    name = str(path.absolute())
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    return Notebook(ast.parse(text), broken)
