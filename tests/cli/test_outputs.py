"""A report never costs the user text, and is never half written."""

import subprocess
import sys

import pytest

from rlref.cli.main import run
from tests.fakes import RLREF, fake

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and resource limits")


def report_to(path, how="ok"):
    run(["check", "--markdown", str(path), "--", *fake(how)])
    return path.read_bytes()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return report_to(tmp_path_factory.mktemp("alone") / "report.md")


@pytest.mark.parametrize("how", ["ok", "nan", "refuses", "hostile"])
def test_an_earlier_report_is_replaced(how, report, tmp_path):
    report_to(tmp_path / "r.md", how)
    assert report_to(tmp_path / "r.md") == report


@pytest.mark.parametrize(
    "earlier",
    [b"earlier", b"\xff not UTF-8\n", b"before\n\nREPORT", b"REPORT\nafter", b"REPORT```text\n```"],
)
def test_other_text_is_kept(earlier, report, tmp_path):
    earlier = earlier.replace(b"REPORT", report)
    (path := tmp_path / "r.md").write_bytes(earlier)
    assert report_to(path) == earlier + b"\n\n" + report
    assert list(tmp_path.iterdir()) == [path]


def test_a_steps_summary_collects_every_report(report, tmp_path, monkeypatch):
    (path := tmp_path / "summary").touch()
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    assert report_to(path) == report
    assert report_to(path) == report + b"\n\n" + report


@posix_only
def test_a_report_that_does_not_fit_is_not_half_added(tmp_path):
    import resource

    (path := tmp_path / "r.md").write_text(earlier := "x" * 100_000)
    done = subprocess.run(
        [*RLREF, "check", "--markdown", path, "--", *fake("ok")],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_020, 100_020)),
    )
    assert (done.returncode, path.read_text(), list(tmp_path.iterdir())) == (2, earlier, [path])


@posix_only
@pytest.mark.parametrize("name", ["loop.svg", "loop.svg/inside.svg"])
@pytest.mark.parametrize(
    "words", ["check --json", "check --markdown", "study cem --csv", "study cem --plot", "export"]
)
def test_a_loop_of_links_is_wrong_usage(words, name, tmp_path, capsys):
    (tmp_path / "loop.svg").symlink_to("loop.svg")
    assert run([*words.split(), str(tmp_path / name)]) == 2
    assert capsys.readouterr().err.startswith("rlref: cannot write")
