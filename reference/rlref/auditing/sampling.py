"""Whether the actions were drawn from the policy that the loss scores.

Each other way of choosing is held against π by a likelihood ratio. Under π that ratio is a
martingale, so it passes 1 / level with a chance of at most the level, however long the script ran.
"""

import math
from collections.abc import Iterator

import numpy as np

from rlref.auditing.estimator import chances_of
from rlref.auditing.findings import Fault
from rlref.auditing.identifying import Policy
from rlref.auditing.lessons import Place
from rlref.conformance.subjects.shared.stages import Model
from rlref.conformance.subjects.shared.statistics import FALSE_ALARM_BUDGET, GRAIN
from rlref.core.notation import Array


def other_ways(chances: Array) -> Iterator[tuple[str, Array]]:
    n = chances.shape[1]
    greedy = np.eye(n)[chances.argmax(axis=1)]
    yield "always the likeliest", greedy
    yield "uniformly at random", np.full_like(chances, 1 / n)
    yield "with the actions in the opposite order", chances[:, ::-1]
    for share in 0.01, 0.03, 0.1, 0.3, 0.6:
        yield f"at random about {share:.0%} of the time", (1 - share) * chances + share / n
        yield f"epsilon-greedily, with epsilon near {share:g}", (1 - share) * greedy + share / n
    for temperature in 0.3, 0.6, 1.5, 3:
        sharpened = chances ** (1 / temperature)
        yield f"at a temperature near {temperature:g}", sharpened / sharpened.sum(axis=1)[:, None]


def actions_from_elsewhere(policy: Policy, model: Model) -> Iterator[Fault]:
    outputs, actions, view = [], [], policy.view
    for lesson in {each.number: each for each in reversed(policy.lessons)}.values():
        for t, action in enumerate(lesson.actions):
            row = view.acting.get(Place(lesson.number, t))
            if row or not lesson.is_shifted:
                outputs.append(view.output_of(row) if row else lesson.outputs[t])
                actions.append(action)
    chances = chances_of(model, np.array(outputs)[:, policy.columns])
    chances /= chances.sum(axis=1)[:, None]
    steps = np.arange(len(actions))
    under_pi = np.log(chances[steps, actions] + GRAIN).sum()
    ratios = {
        way: np.log(others[steps, actions] + 1e-300).sum() - under_pi
        for way, others in other_ways(chances)
    }
    likeliest = max(ratios, key=ratios.__getitem__)
    if ratios[likeliest] > math.log(len(ratios) / FALSE_ALARM_BUDGET):
        advice = (
            f"actions are chosen {likeliest}, but scored as if the policy had drawn them; sample"
            " from the distribution whose log-probability is in the loss"
        )
        due, taken = (1 - chances.max(axis=1)).sum(), (chances.argmax(axis=1) != actions).sum()
        lines = {"env.step": policy.lessons[0].episode.steps[0].line}
        counts = f"about {due:.0f} in {len(actions):,} steps", str(taken)
        yield Fault("actions-not-from-pi", "SOFT-4", advice, lines, "less likely actions", *counts)
