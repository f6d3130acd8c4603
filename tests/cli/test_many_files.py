"""Marking a folder: a row for each file, and the gravest status."""

import csv
import json
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest
from markdown_it import MarkdownIt

from tests.fakes import RLREF

RIGHT = "from rlref import discounted_returns"
HOSTILE = "=cmd|' x'!A0;@b *c* <i>.py"
FILES = {
    "ada/returns.py": RIGHT,
    "bo.py": "import rlref\ndef to_go(r, g): return rlref.discounted_returns(r, g)[::-1]",
    "cy.py": "x = 1",
    HOSTILE: "def discounted_returns(r, g): raise KeyError('=1+1 <b>')",
    ".ipynb_checkpoints/bo.py": "",
    "env/pyvenv.cfg": "",
    "env/library.py": "",
}


def check(folder, *words):
    return subprocess.run([*RLREF, "check", *words], cwd=folder, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_a_folder_gives_one_table_in_which_text_stays_text(folder):
    reports = [f"--{kind}=out.{kind}" for kind in ("csv", "json", "junit", "markdown")]
    done = check(folder, "--python", ".", "--use", "discounted_returns=to_go", *reports)
    assert done.returncode == 3
    assert done.stdout.endswith("conforms 1, does not conform 1, wrong usage 1, broke 1\n")

    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["file"], row["status"], row["bugs"]) for row in rows] == [
        ("'=cmd|' x'!A0;'@b *c* <i>.py", "3", "0"),
        ("ada/returns.py", "0", "0"),
        ("bo.py", "1", "1"),
        ("cy.py", "2", "0"),
    ]
    marks = json.loads((folder / "out.json").read_text("utf-8"))["files"]
    assert marks[2]["report"]["findings"][0]["causes"][0]["name"] == "returns-reversed"
    suites = ElementTree.parse(folder / "out.junit").getroot()
    assert [(s.get("failures"), s.get("errors")) for s in suites][1:] == [
        ("0", "0"),
        ("1", "0"),
        ("0", "1"),
    ]
    markdown = (folder / "out.markdown").read_text("utf-8")
    html = MarkdownIt().enable("table").render(markdown)
    assert "<td>=cmd|' x'!A0;@b *c* &lt;i&gt;.py</td>" in html
    assert "<b>" not in html

    check(folder, "--python", ".", "--use", "discounted_returns=to_go", reports[-1])
    assert (folder / "out.markdown").read_text("utf-8") == markdown


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--python ada --python bo.py --only CART-99", "neither a clause nor an operation"),
        ("--python ada --known-failures k --accept", "it takes one file"),
        ("--python ada --csv ada/returns.py", "already uses that file"),
        ("--python empty", "holds no .py or .ipynb file"),
    ],
)
def test_wrong_usage_is_said_once(folder, words, said):
    (folder / "empty").mkdir()
    done = check(folder, *words.split())
    assert (done.returncode, done.stdout, done.stderr.count(said)) == (2, "", 1)
    assert (folder / "ada/returns.py").read_text() == RIGHT


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send a process this signal")
def test_stopping_leaves_no_process(tmp_path):
    for name in "abc":
        slow = "import time\ndef exact_value(p):\n  open('begun', 'w')\n  time.sleep(600)"
        (tmp_path / f"{name}.py").write_text(slow)
    command = [*RLREF, "check", "--python", ".", "--timeout", "600"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as marking:
        while marking.poll() is None and not (tmp_path / "begun").exists():
            time.sleep(0.02)
        family = psutil.Process(marking.pid).children(recursive=True)
        marking.send_signal(signal.SIGTERM)
        assert (marking.communicate()[1], marking.returncode) == ("rlref: interrupted\n", 130)
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
