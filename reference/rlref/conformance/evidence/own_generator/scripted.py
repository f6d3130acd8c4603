"""Whole runs in Gymnasium's CartPole, watched step by step while its episodes follow a script."""

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.exact import PATIENCE
from rlref.conformance.evidence.own_generator.claims import claim_comparisons
from rlref.conformance.subjects.shared.cases import Answer, Refusal
from rlref.conformance.subjects.shared.fields import Record, Values
from rlref.conformance.subjects.shared.own_generator import Scripts
from rlref.conformance.targets.watching.watch import Loan


def scripted_comparisons(context: Context, scripts: Scripts) -> list[Comparison]:
    """There are none unless the port plays just the run's episodes, in Gymnasium's CartPole.

    One that plays others too, for a log or in spare lanes, cannot be told from its steps alone.
    """

    def spare_episodes(request: Values, answer: Answer | None) -> int | None:
        if answer is None or isinstance(answer, Refusal):
            return None
        return len(answer["episode_sizes"]) - scripts.episodes_due(Record(**request))

    requests = [
        context.own_request(inputs, Loan(falls=tuple(falls))) for inputs, falls in scripts.scripts
    ]
    if spare_episodes(requests[0], context.try_out(requests[0])) != 0:
        return []
    answers = context.ask(requests, seed=context.seed, patience=PATIENCE)
    judged = [
        (request, answer)
        for request, answer in zip(requests, answers, strict=False)
        if (spare_episodes(request, answer) or 0) <= 0
    ]
    return claim_comparisons(context, scripts.claims, judged)
