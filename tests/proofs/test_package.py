"""What a stranger installs works, outside the checkout and without the study extra."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def wheel_from_the_sdist(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel_from_the_sdist, git_url])
def test_an_installed_package_checks_serves_exports_and_demonstrates(source, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(program, *words, status=0, **options):
        command = [scripts / program, *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    run("pip", "install", source(tmp_path))
    assert not {"numba", "matplotlib"} & {*run("pip", "list").split()}
    assert "CONFORMS" in run("rlref", "check", "--gym", "CartPole-v1")
    assert "CONFORMS" in run("rlref", "check", "--", "rlref", "serve")
    assert run("rlref", "serve", input="exact_value 0.5\n") == "-12\n"
    assert "fresh episodes" in run("rlref", "demo", "annealing")
    assert "[study]" in run("rlref", "study", "annealing", status=2)

    run("rlref", "export", "kit")
    for path in ("clauses/cartpole.md", "vectors/float32/exact_value.json", "ports/c/port.c"):
        assert (tmp_path / "kit" / path).read_bytes() == (ROOT / "spec" / path).read_bytes()
    assert list((tmp_path / "env").rglob("rlref/py.typed"))
