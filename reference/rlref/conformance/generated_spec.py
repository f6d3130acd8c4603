"""The parts of `spec/` that come from the operation table. `nox -s spec` writes them."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from rlref.conformance.evidence.functions.long_run_cases import LONG_RUNS, fresh_long_runs
from rlref.conformance.evidence.functions.vectors import (
    VectorFile,
    fresh_vectors,
    long_runs_path,
    vector_path,
    vector_text,
)
from rlref.conformance.subjects import OPERATIONS
from rlref.conformance.subjects.shared.clauses import SPEC
from rlref.conformance.subjects.shared.fields import Field
from rlref.conformance.subjects.shared.precision import PRECISIONS
from rlref.conformance.verdict.result import Result

PROTOCOL_PAGE = "guide/protocol.md"
TABLE = re.compile(r"^\| Operation \| Request \|.*?\n\n", re.M | re.S)


def schema_text(record: type) -> str:
    def in_order(node: dict[str, Any]) -> dict[str, Any]:
        # Versions of msgspec list a union's members in different orders.
        return node | {"anyOf": sorted(node["anyOf"], key=str)} if "anyOf" in node else node

    schema = json.loads(json.dumps(msgspec.json.schema(record)), object_hook=in_order)
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(draft | schema, indent=2) + "\n"


def listed(fields: tuple[Field, ...]) -> str:
    return " ".join(f"*{f}*" if f.kind == "integer" else str(f) for f in fields) or "(nothing)"


def operation_table() -> str:
    rows = ["| Operation | Request | Reply | Clauses | What it is |", "|---|---|---|---|---|"]
    for name, operation in OPERATIONS.items():
        fields = listed(operation.request), listed(operation.reply)
        cells = f"`{name}`", *fields, ", ".join(operation.clauses), operation.__doc__
        rows.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(rows) + "\n\n"


def described_files() -> Iterator[tuple[str, str]]:
    yield "schemas/vectors.schema.json", schema_text(VectorFile)
    yield "schemas/report.schema.json", schema_text(Result)
    page = (SPEC / PROTOCOL_PAGE).read_text(encoding="utf-8")
    yield PROTOCOL_PAGE, TABLE.sub(lambda _: operation_table(), page)


def vector_files() -> Iterator[tuple[str, str]]:
    for precision in PRECISIONS.values():
        for operation in OPERATIONS.values():
            cases = fresh_vectors(operation, precision)
            yield vector_path(operation, precision), vector_text(operation, precision, cases)


def long_run_files() -> Iterator[tuple[str, str]]:
    for precision in PRECISIONS.values():
        for name in LONG_RUNS:
            operation = OPERATIONS[name]
            cases = list(fresh_long_runs(operation, precision))
            yield long_runs_path(operation, precision), vector_text(operation, precision, cases)


if __name__ == "__main__":
    for path, text in [*described_files(), *vector_files(), *long_run_files()]:
        (SPEC / path).parent.mkdir(parents=True, exist_ok=True)
        (SPEC / path).write_text(text, encoding="utf-8", newline="\n")
