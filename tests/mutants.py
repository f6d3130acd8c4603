"""Mutation testing of `core`, `public` and `theory`. A survivor must be listed as equivalent."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETTINGS = """
[tool.mutmut]
source_paths = ["src"]
only_mutate = ["src/rlref/core/*", "src/rlref/public/*", "src/rlref/theory/*"]
pytest_add_cli_args_test_selection = ["tests/core", "tests/public", "tests/theory"]
pytest_add_cli_args = ["--hypothesis-profile", "mutants"]
"""


def mutmut(folder, *words):
    command = [sys.executable, "-m", "mutmut", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def change(folder, name):
    """The function and the lines that a mutant adds, which outlast mutmut's numbering."""
    lines = mutmut(folder, "show", name).splitlines()
    added = [line[1:].strip() for line in lines if line.startswith("+") and line[:3] != "+++"]
    removed = [line[1:].strip() for line in lines if line.startswith("-") and line[:3] != "---"]
    function = name.rpartition("__mutmut")[0].rpartition(".x")[2].lstrip("_ǁ").replace("ǁ", ".")
    return f"{function}: {' '.join(added) or 'without ' + ' '.join(removed)}"


def main(folder):
    # mutmut finds modules only under `src`.
    shutil.copytree(
        ROOT / "reference", folder / "src", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "pyproject.toml").write_text((ROOT / "pyproject.toml").read_text("utf-8") + SETTINGS)
    mutmut(folder, "run")
    results = [
        line.strip().split(": ") for line in mutmut(folder, "results", "--all", "true").splitlines()
    ]
    alive = [
        change(folder, name) for name, status in results if status not in ("killed", "timeout")
    ]

    groups = tomllib.loads((ROOT / "tests/equivalent_mutants.toml").read_text("utf-8"))["group"]
    listed = {mutant for group in groups for mutant in group["mutants"]}
    problems = [f"survived: {mutant}" for mutant in alive if mutant not in listed]
    problems += [f"listed, but not alive: {mutant}" for mutant in sorted(listed - {*alive})]
    timeouts = sum(status == "timeout" for _, status in results)
    print(*problems, sep="\n")
    print(f"{len(results)} mutants: {len(results) - len(alive)} killed ({timeouts} by a time-out),")
    print(f"{sum(mutant in listed for mutant in alive)} equivalent")
    return bool(problems) or not results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
