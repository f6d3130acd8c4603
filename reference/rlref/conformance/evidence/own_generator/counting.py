"""How many episodes a search on CartPole plays, for Python code that follows no loan.

Playing more or fewer is one reason for following none. Runs of a few sizes are compared, so
neither a fixed number of extra episodes nor the number of draws to a start matters.
"""

from collections.abc import Callable, Iterator
from typing import Any

from rlref.conformance.evidence.comparison import Comparison, PlainComparison
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.records import Example
from rlref.conformance.subjects.shared.own_generator import EpisodeCounter, Miscount, Uncountable
from rlref.conformance.targets.watching.watch import Loan

# Every candidate and every start is then alike, so that lanes of episodes end together.
ALIKE = Loan((0.25,) * 400, (-1.0,) * 400, (0.25,) * 400)


class Counter:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.uses_gymnasium = self.takes_normals = False

    def episodes(self, *inputs: Any) -> float:
        """Those played in Gymnasium, or else all the uniform draws, counted four to an episode."""
        answer = self.context.try_out(self.context.own_request(inputs, ALIKE))
        if not isinstance(answer, dict):
            raise Uncountable
        uniforms, normals, starts = answer["taken"]
        self.uses_gymnasium, self.takes_normals = bool(answer["episode_sizes"]), normals > 0
        return float(len(answer["episode_sizes"]) or (starts or uniforms) / 4)


def counted_comparisons(
    context: Context, miscounts: Callable[[EpisodeCounter], Iterator[Miscount]]
) -> list[Comparison]:
    try:
        miscount = next(miscounts(Counter(context)), None)
    except Uncountable:
        return []
    if miscount is None:
        return []
    inputs = {"counted": "from the draws and episodes of short runs of several sizes"}
    example = Example(inputs, miscount.what, f"{miscount.expected:g}", f"{miscount.actual:g}", "0")
    return [PlainComparison(context.operation.clauses[0], context.operation.name, 1, 1, example)]
