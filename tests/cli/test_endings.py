"""However the command ends, it leaves nothing behind and its status tells the truth."""

import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from rlref.cli.main import run
from rlref.conformance import gate
from tests.fakes import RLREF, fake

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and signals")
both_ways = pytest.mark.parametrize(
    "rlref", [RLREF, [Path(sysconfig.get_path("scripts")) / "rlref"]], ids=["module", "script"]
)
OWN_ERROR = "rlref: this is rlref's own error, not a verdict\n"
CTRL_C = "import signal; signal.raise_signal(signal.SIGINT)"


def with_library(name, source, folder, command):
    """Run `command` where importing that library runs `source`."""
    (folder / f"{name}.py").write_text(source)
    variables = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@both_ways
@pytest.mark.parametrize(
    ("library", "source"),
    [
        ("gymnasium", CTRL_C),
        ("typer", CTRL_C),
        ("psutil", CTRL_C),
        ("psutil", f"try: {CTRL_C}\nexcept KeyboardInterrupt: raise ImportError"),
    ],
)
def test_ctrl_c_during_imports_is_an_interruption(rlref, library, source, tmp_path):
    done = with_library(library, source, tmp_path, [*rlref, "check", "--", *fake("ok")])
    assert (done.returncode, done.stderr) == (130, "rlref: interrupted\n")


@both_ways
@pytest.mark.parametrize("library", ["gymnasium", "typer", "psutil"])
def test_a_broken_library_is_our_own_error(rlref, library, tmp_path):
    done = with_library(library, "import absent", tmp_path, [*rlref, "check", "--", *fake("ok")])
    assert (done.returncode, "Traceback" in done.stderr) == (70, True)
    assert done.stderr.endswith(f"No module named 'absent'\n{OWN_ERROR}")


@pytest.mark.parametrize("error", [MemoryError, EOFError, BrokenPipeError, OSError, SystemExit])
def test_an_unexpected_exception_is_our_own_error(error, monkeypatch, capsys, tmp_path):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(gate, "check", fail)
    assert run(["check", "--json", f"{tmp_path}/r.json", "--", *fake("ok")]) == 70
    assert capsys.readouterr().err.endswith(f"{error.__name__}\n{OWN_ERROR}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", [["program/__init__.py"], ["-m", "program", "rlref"]])
def test_a_program_that_imports_us_keeps_its_signals_and_gets_the_corridor(words, tmp_path):
    (tmp_path / "program").mkdir()
    (tmp_path / "program/__main__.py").touch()
    (tmp_path / "program/__init__.py").write_text(
        "import signal, sys, rlref, gymnasium\n"
        "assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL\n"
        "assert sys.excepthook is sys.__excepthook__\n"
        "gymnasium.make('rlref/ShortCorridor-v0')"
    )
    subprocess.run([sys.executable, *words], cwd=tmp_path, check=True)


@posix_only
@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["check", "--json", "-", "--", *fake("ok")], 0),
        (["check", "--", *fake("exit")], 3),
        (["check", "--frob"], 2),
        (["serve"], 0),
        (["export", "spec"], 0),
        (["demo", "annealing", "--seed", "-1"], 2),
        (["study", "--help"], 0),
    ],
)
def test_a_closed_stream_changes_no_status(words, status, closing, tmp_path):
    command = ["sh", "-c", f'"$@" {closing}', "sh", *RLREF, *words]
    done = subprocess.run(command, cwd=tmp_path, input=b"exact_value 0.5\n", capture_output=True)
    assert (done.returncode, b"Traceback" in done.stdout + done.stderr) == (status, False)


@pytest.mark.parametrize("words", ["--help", "check --help", "study --help", "demo cem --help"])
def test_help_that_nobody_reads_is_no_error(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*RLREF, *words.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def start_a_check_that_hangs(folder, *before):
    pids = folder / "pids"
    command = [*before, *RLREF, "check", "--timeout", "60", "--json", folder / "r.json"]
    check = subprocess.Popen(
        [*command, "--", *fake("orphan", pids)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    while check.poll() is None and not (pids.exists() and pids.read_text().count("\n") == 2):
        time.sleep(0.02)
    return check, [psutil.Process(int(pid)) for pid in pids.read_text().split()]


@posix_only
@pytest.mark.parametrize("times", [1, 20])
def test_a_hang_up_leaves_no_process_and_no_draft(times, tmp_path):
    check, port = start_a_check_that_hangs(tmp_path)
    for _ in range(times):
        check.send_signal(signal.SIGHUP)
        time.sleep(0.001)
    assert (check.communicate()[1], check.returncode) == (b"rlref: interrupted\n", 130)
    _, alive = psutil.wait_procs(port, timeout=0.2)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert [path.name for path in tmp_path.iterdir()] == ["pids"]


@posix_only
def test_under_nohup_a_hang_up_is_ignored(tmp_path):
    check, _ = start_a_check_that_hangs(tmp_path, "nohup")
    with check:
        check.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            check.wait(0.5)
        check.terminate()
        check.communicate()
