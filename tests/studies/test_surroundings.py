"""Studies with odd arguments, and on a machine where nothing can be written."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rlref
from rlref import studies, theory

ROW, HUGE = [0, 0, 0, 0], 10**400


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("budgets", lambda bad: studies.compare(1, budgets=bad)),
        ("runs", lambda bad: studies.cem(bad)),
        ("seed", lambda bad: studies.cem(1, bad)),
        ("n_iter", lambda bad: studies.annealing(1, n_iter=bad)),
        ("alpha", lambda bad: studies.annealing(1, alpha=bad)),
        ("run", lambda bad: studies.run_rng(0, bad)),
        ("thetas", lambda bad: studies.episode_lengths(bad, [ROW])),
        ("p", theory.return_variance),
        ("max_steps", lambda bad: theory.capped_gradient(0.5, bad)),
        ("max_steps", lambda bad: theory.length_distribution(0.5, bad)),
    ],
)
def test_what_is_not_the_numbers_wanted_is_refused_by_name(name, call):
    for bad in HUGE, [HUGE], [[HUGE, 0, 0, 0]], "200", {200: 1}, itertools.repeat(200), {0}:
        with pytest.raises(ValueError, match=f"^{name} must"):
            call(bad)


def test_a_study_runs_where_no_cache_folder_is_writable(tmp_path):
    # A file in the place of each folder stops even a user whom no permission stops.
    package = tmp_path / "rlref"
    shutil.copytree(Path(rlref.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    (blocked := package / "studies/__pycache__").touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = f"import rlref; print(rlref.__file__, *rlref.studies.episode_lengths([{ROW}], [{ROW}]))"
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | folders,
        capture_output=True,
        text=True,
    )
    assert (done.stderr, done.stdout) == ("", f"{package / '__init__.py'} 9\n")
