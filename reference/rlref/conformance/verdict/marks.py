"""The frozen record of a check of many files."""

from typing import Literal

from msgspec import Struct

from rlref.conformance.verdict.result import Result, Verdict

Outcome = Verdict | Literal["wrong usage", "error in rlref"]
GRAVEST_FIRST: dict[Outcome, int] = {
    "error in rlref": 70,
    "broke": 3,
    "wrong usage": 2,
    "does not conform": 1,
    "undecided": 4,
    "conforms": 0,
}


class Mark(Struct, frozen=True):
    """One file's report, or the problem that kept it from having one."""

    file: str
    verdict: Outcome
    report: Result | None = None
    problem: str = ""

    @staticmethod
    def of(file: str, result: Result) -> "Mark":
        return Mark(file, result.verdict, result)

    @property
    def verdict_in_words(self) -> str:
        return self.report.verdict_in_words if self.report else self.verdict

    @property
    def exit_status(self) -> int:
        return GRAVEST_FIRST[self.verdict]


class Marks(Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    files: tuple[Mark, ...]

    @property
    def exit_status(self) -> int:
        verdicts = {each.verdict for each in self.files}
        return next(status for verdict, status in GRAVEST_FIRST.items() if verdict in verdicts)
