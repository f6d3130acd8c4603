"""Scripts and notebooks: what the functions need is run, and the training is not."""

import ast
import json
import textwrap

import pytest

import rlref
from rlref.conformance.targets.sources.definitions import Program
from tests.fakes import summary

TRAINING = """
import absent_plotting as plt
def train():
    while True: pass
history = train()
for episode in range(10**9): f(episode)
model = plt.Model(); model.learn(); plt.show(); print(history)
raise SystemExit
if __name__ == "__main__": train()
"""


def f_of(source):
    scope = {"__name__": "port"}
    tree = Program(ast.parse(textwrap.dedent(source))).definitions({"f"})
    exec(compile(tree, "port", "exec"), scope)
    return scope["f"]


@pytest.mark.parametrize(
    "source",
    [
        "def f(): return g()\ndef g(): return N\nN = 3",
        "N = 1\ndef f(): return N\nN += 2",
        "T = {}\ndef f(): return T[2]\nfor i in range(3): T[i] = i + 1",
        "T = []\ndef fill(t): t.append(3)\nfill(T)\ndef f(): return T[0]",
        "def g():\n  global N\n  N = 3\ndef setup(): g()\nN = 0\nsetup()\ndef f(): return N",
        "T = []\ndef add(g): T.append(g)\n@add\ndef three(): return 3\ndef f(): return T[0]()",
        "for name in 'f': globals()[name] = lambda: 3",
        "from math import *\ndef f(): return floor(pi)",
        "try:\n  from absent import N\nexcept ImportError:\n  N = 3\ndef f(): return N",
        "class C:\n  n = 1\nC.n = 3\nf = lambda: C.n",
        "def f(history=3): return [episode for episode in [history]][0]",
        "def f(): return N\nif __name__ == '__main__':\n  N = 3\n  f = None",
        "from __future__ import annotations\ndef f() -> Absent: return 3",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('-n', default=3)\n"
        "args = p.parse_args([])\ndef f(): return args.n",
        "import random\ndef f(): return random.randint(0, 4) + 2\nrandom.seed(1)",
        "import absent\nclass C:\n  def render(self): absent.show()\ndef f(): return C() and 3",
        "import numpy as np\nwhile True: x = np.append([], 1)\ndef f(): return np.abs(3)",
        "import absent_cruft\ndef f(): return 3",
    ],
)
def test_what_a_function_needs_is_run_and_nothing_else(source):
    assert f_of(source + TRAINING)() == 3


@pytest.mark.parametrize("use", ["absent.error", "absent()", "type('C', (absent.C,), {})"])
def test_a_missing_library_that_is_used_is_named(use):
    with pytest.raises(ModuleNotFoundError, match="absent"):
        f_of(f"import absent\ndef f(): return {use}")()


def test_only_what_fits_is_suggested(tmp_path):
    (path := tmp_path / "a.py").write_text(
        "import os\nos.makedirs(__file__ + '.models')\n"
        "def run_episode(env, weights): ...\ndef hill_climbing(agent): ...\n"
        "class Agent:\n  def compute_returns(self, rewards): ...\n"
        "def linear_action(w, seen): ..."
    )
    tips = (
        "try --use discounted_returns=Agent.compute_returns, or --use linear_policy=linear_action$"
    )
    with pytest.raises(rlref.UsageError, match=tips):
        rlref.check(python=path)
    rlref.check(python=path, use="linear_policy=linear_action")
    assert list(tmp_path.iterdir()) == [path]


RETURNS = """
def discounted_returns(rewards, gamma):
    return [np.dot(rewards[t:], gamma ** np.arange(len(rewards) - t)) for t in range(len(rewards))]
"""


def notebook(path, *sources, **metadata):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": "def nonsense(:"}] + [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": each.splitlines(True)}
        for each in sources
    ]
    whole = {"nbformat": 4, "nbformat_minor": 2, "metadata": metadata, "cells": cells}
    path.write_text(json.dumps(whole), "utf-8-sig")
    return path


def test_a_notebook_is_judged_with_its_magics_and_without_its_training(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = notebook(
        tmp_path / "my lesson (1).ipynb",
        "!touch ran\n%matplotlib inline\n%time import numpy as np\nfiles = !ls\nnp.dot?",
        "def discounted_returns(rewards, gamma): return rewards",
        "%%writefile ran\nnot Python at all",
        "half a (thought",
        f"%%time{RETURNS}",
        TRAINING,
    )
    result = rlref.assert_conforms(python=path)
    assert result.notes[0].startswith("cell 5 is not Python")
    assert list(tmp_path.iterdir()) == [path]


def test_a_broken_cell_does_not_leave_an_earlier_definition_to_be_judged(tmp_path):
    path = notebook(tmp_path / "a.ipynb", "import numpy as np", RETURNS, RETURNS + "  ]")
    assert "cell 4 is not Python" in rlref.check(python=path).breakage.what


def test_a_notebooks_error_is_shown_with_its_line(tmp_path):
    path = notebook(tmp_path / "a.ipynb", "def exact_value(p):\n    return {}[p]")
    assert "return {}[p]" in rlref.check(python=path).breakage.log


@pytest.mark.parametrize("text", ["", "{", "[]", '{"nbformat": 4}', "\0\0"])
def test_a_file_that_is_no_notebook_is_refused(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text)
    with pytest.raises(rlref.UsageError, match="is not a notebook that can be read"):
        rlref.check(python=tmp_path / "a.ipynb")


def test_a_notebook_in_another_language_is_refused(tmp_path):
    path = notebook(tmp_path / "a.ipynb", "x = 1", kernelspec={"language": "julia"})
    with pytest.raises(rlref.UsageError, match="a notebook in julia"):
        rlref.check(python=path)


def test_an_environment_is_found_in_a_script_that_then_trains(tmp_path):
    source = """
import gymnasium
class Short(gymnasium.Wrapper):
    def __init__(self): super().__init__(gymnasium.make("Short-v0"))
    def reset(self, **options): return self.env.reset(**options)
    def step(self, action): return self.env.step(action)
gymnasium.register("Short-v0", "gymnasium.envs.classic_control:CartPoleEnv", max_episode_steps=300)
"""
    (path := tmp_path / "lesson.py").write_text(source + TRAINING)
    with pytest.raises(rlref.UsageError, match=r"try --gym .*lesson.py:Short"):
        rlref.check(python=path)
    assert summary(rlref.check(gym=f"{path}:Short")) == [("fail", "CART-5", "time-limit=300")]
