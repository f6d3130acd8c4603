"""When a Markdown report is added to its file: whenever replacing it could lose others' text."""

import os
import re
from pathlib import Path

ONE_REPORT = re.compile(
    r"""
    \#\#\ rlref:[^\n]*
    (?> \n\n \|\ File\ \|\ Verdict [^\n]* (?: \n\|[^\n]* )* )?
    (?>
        (?> \n\n \#\#\#\ rlref:[^\n]* )?
        (?> \n\n \|\ Finding\ \|\ Clause [^\n]* (?: \n\|[^\n]* )* )?
        (?> \n\n (?P<fence>`{3,}) text\n .*? \n(?P=fence) )*
        (?> \n\n <details><summary>Every\ check</summary> .*? </details> )?
    )*
    \s*
    """,
    re.VERBOSE | re.DOTALL,
)


def is_shared(path: Path) -> bool:
    """Whether this is the summary of a GitHub step, or holds anything but one report of ours."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary and os.path.realpath(summary) == os.path.realpath(path):
        return True
    return not ONE_REPORT.fullmatch(path.read_text(encoding="utf-8", errors="replace"))
