import signal
import subprocess
import sys
import time

import psutil
import pytest

import rlref
from tests.fakes import RLREF, fake


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ("exit", "exited with status 1"),
        ("closes", "closed its output"),
        ("flood", "more lines than it got requests"),
        ("twice", "more lines than it got requests"),
        ("flood-log", "flooded its log"),
        ("endless", "endless line"),
        ("echo", "echoed"),
        ("few", "got 2 for `s_next reward done`"),
        ("many", "1 too many"),
        ("comma", "use a decimal point"),
    ],
)
def test_a_broken_port_is_reported_with_its_last_request(how, said):
    result = rlref.check(fake(how))
    assert result.exit_status == 3
    assert said in result.breakage.what
    assert result.breakage.last_request.startswith("corridor_step")
    assert len(result.breakage.log) <= 2000


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ("version", "version '2'"),
        ("precision", "'half'"),
        ("unknown", "'corridor_steps'"),
        ("nothing", "no operation"),
        ("banner", "'Welcome!'"),
    ],
)
def test_a_bad_greeting_is_explained(how, said):
    assert said in rlref.check(fake(how)).breakage.what


def test_a_port_that_does_not_flush_is_told_to():
    breakage = rlref.check(fake("unflushed"), timeout=0.3).breakage
    assert (breakage.last_request, "flush" in breakage.what) == ("hello 1", True)


def test_the_end_of_the_log_is_kept():
    assert rlref.check(fake("exit")).breakage.log.strip() == "giving up"


def test_a_port_that_cannot_start_broke(tmp_path):
    assert "could not start" in rlref.check([tmp_path / "absent"]).breakage.what


@pytest.mark.parametrize(("how", "status"), [("ok", 0), ("spaced", 0), ("nan", 1), ("refuses", 1)])
def test_spelling_is_forgiven_and_nan_is_not(how, status):
    assert rlref.check(fake(how)).exit_status == status


def survivors(path):
    pids = [int(pid) for pid in path.read_text().split()]
    assert len(pids) == 2
    found = [process for process in psutil.process_iter() if process.pid in pids]
    psutil.wait_procs(found, timeout=0.2)
    return [p for p in found if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_no_process_is_left_after_a_pass(tmp_path):
    assert rlref.check(fake("leaves-a-child", tmp_path / "pids")).conforms
    assert survivors(tmp_path / "pids") == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send a process these signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_check_leaves_no_process_and_no_file(tmp_path, stop):
    pids, report = tmp_path / "pids", tmp_path / "report.json"
    report.write_text("earlier")
    command = [*RLREF, "check", "--json", report, "--", *fake("orphan", pids)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as check:
        while check.poll() is None and not (pids.exists() and pids.read_text().count("\n") == 2):
            time.sleep(0.02)
        check.send_signal(stop)
        assert (check.communicate()[1], check.returncode) == ("rlref: interrupted\n", 130)
    assert survivors(pids) == []
    assert (sorted(tmp_path.iterdir()), report.read_text()) == ([pids, report], "earlier")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def corridor_step(s, a:", "SyntaxError"),
        ("import sys; corridor_step = sys.exit(0)", "would not load: SystemExit"),
        ("import os\ndef corridor_step(s, a): os._exit(0)", "exited with status 0"),
        ("def corridor_step(s, a): return {}[s]", "corridor_step raised KeyError"),
        ("def corridor_step(s, a): return 'abc'", "returned 'abc'"),
    ],
)
def test_a_broken_python_port_cannot_take_the_gate_down(tmp_path, source, said):
    (tmp_path / "port.py").write_text(source)
    breakage = rlref.check(python=tmp_path / "port.py").breakage
    assert said in breakage.what
    assert "conformance" not in breakage.log


def test_an_environment_that_hangs_broke(tmp_path):
    (tmp_path / "env.py").write_text(
        "import time\nclass Env:\n  def reset(self, seed): time.sleep(600)\n  step = reset"
    )
    assert "hung" in rlref.check(gym=f"{tmp_path / 'env.py'}:Env", timeout=1.5).breakage.what
