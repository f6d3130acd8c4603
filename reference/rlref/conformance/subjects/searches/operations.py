"""The two kinds of operation on a search: with scores from a script, or from CartPole."""

from collections.abc import Sequence
from typing import Any

from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS, ScriptedScores
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.stages import Function
from rlref.public.arguments import refuse


class ScriptedSearch(Operation):
    """A search whose scores come from the request. Its reply starts with each θ that it scored."""

    random = True

    def call(self, function: Function, arguments: Values) -> Any:
        script = arguments.pop("scores").tolist()
        if len(script) < self.n_scores(arguments):
            refuse("scores", len(script), f"a list of {self.n_scores(arguments)}, one for each θ")
        scores = ScriptedScores(script)
        *_, last = function(score=scores, **arguments)
        return scores.coordinates, last

    def n_scores(self, arguments: Values) -> int:
        raise NotImplementedError

    def as_fixed(self, request: Values, precision: Precision) -> Values:
        """A script that has become too short goes round again, a little higher each time."""
        request = super().as_fixed(request, precision)
        if not self.fixed:
            return request
        script = request["scores"] or (0.0,)
        laps = (divmod(k, len(script)) for k in range(self.n_scores(request)))
        return request | {"scores": tuple(precision.round(script[i] + lap / 4) for lap, i in laps)}

    def precision_of(self, result: Any) -> str | None:
        """The candidates have passed through our own lists, so the search's result must tell."""
        _, last = result
        return super().precision_of((getattr(last, self.reply[1].name), last))

    def unpack(self, result: Any) -> Sequence[Any]:
        candidates, last = result
        return candidates, *(getattr(last, field.name) for field in self.reply[1:-1])

    def parting(
        self, given: Record, name: str, due: Sequence[float], found: Sequence[float]
    ) -> str:
        if name != "candidates":
            return super().parting(given, name, due, found)
        return f"scored {len(found) / given.n_params:g} points, not {len(due) / given.n_params:g}"


class CartpoleSearch(Operation):
    """A search whose scores come from CartPole."""

    gives = "theta[4]"
    random = True

    def arguments(self, given: Values) -> Values:
        return {"env_name": "CartPole-v1", "n_params": N_OBSERVATIONS} | given
