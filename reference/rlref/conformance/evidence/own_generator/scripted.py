"""Whole runs in Gymnasium's CartPole, watched step by step while its episodes follow a script.

The script decides each episode's length, and shows the policy states from all over the track.
So the scores are known, and each action is judged from the observation before it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.cases import own_request
from rlref.conformance.evidence.functions.exact import PATIENCE
from rlref.conformance.evidence.own_generator.claims import Breach, Claims, Examination, near
from rlref.conformance.subjects.shared.error_bounds import Learner, clear_action
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation, Record, TooClose
from rlref.conformance.subjects.shared.precision import Precision
from rlref.conformance.subjects.shared.statistics import calibration
from rlref.conformance.targets.functions.port import Answer, Refusal
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.watching.watch import Loan
from rlref.core.arguments import Array
from rlref.core.cartpole import TIME_LIMIT
from rlref.core.softmax import softmax_prob_right

OBSERVATION, ACTION = slice(4), 4
ACTION_NAMES = ("left", "right")


def episodes_of(answer: Record) -> list[Array]:
    """Each episode's steps, as rows of an observation and the action that was taken on it."""
    ends = np.cumsum(answer.episode_sizes, dtype=int)
    return [part.reshape(-1, 5) for part in np.split(np.array(answer.steps), ends)[:-1]]


def scripted_lengths(given: Record, n_episodes: int) -> Any:
    return np.resize(np.minimum(given.draws.falls, TIME_LIMIT), n_episodes).astype(int)


def episodes_due(given: Record) -> int:
    if hasattr(given, "n_eval_episodes"):
        return int((given.n_iter + 1) * given.n_eval_episodes)
    return int(given.n_iter * given.population if hasattr(given, "n_iter") else given.n_episodes)


def played_out(clause: str, given: Record, answer: Record) -> Iterator[Breach]:
    """Every episode is played to its end. Steps after that are harmless if they go uncounted."""
    episodes = episodes_of(answer)
    yield from near(clause, "episodes played", len(episodes), episodes_due(given))
    for k, length in enumerate(scripted_lengths(given, len(episodes))):
        if len(episodes[k]) < length:
            yield from near(clause, f"steps in episode {k}", len(episodes[k]), length)
    starts = {tuple(steps[0, OBSERVATION]) for steps in episodes}
    if len(episodes) >= 30 and len(starts) < len(episodes) / 3:
        yield Breach(clause, "different starts", f"about {len(episodes)}", str(len(starts)))


def acted_on(
    clause: str, theta: Sequence[float], k: int, steps: Array, precision: Precision
) -> Iterator[Breach]:
    for t, (*seen, action) in enumerate(steps.tolist()):
        with suppress(TooClose):
            if (due := clear_action(theta, seen, precision)) != action:
                policy, shown = (" ".join(f"{v:.6g}" for v in each) for each in (theta, seen))
                expected = f"{ACTION_NAMES[due]}, as theta {policy} does on seeing {shown}"
                what = f"action on step {t + 1} of episode {k}"
                yield Breach(clause, what, expected, ACTION_NAMES[1 - due])


def score_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    yield from played_out("POL-2", given, answer)
    lengths = scripted_lengths(given, given.n_episodes)
    for k, steps in enumerate(episodes_of(answer)):
        yield from acted_on("POL-2", given.theta, k, steps[: lengths[k]], precision)
    score = lengths.mean()
    yield from near("POL-2", "score", answer.score, score, 4 * precision.eps * score)


def search_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    """The θ that is returned must be the one that played the best-scoring episodes."""
    is_cem = hasattr(given, "population")
    clause = "CEM-6" if is_cem else "MET-4" if hasattr(given, "temperature") else "ANN-6"
    yield from played_out(clause, given, answer)
    episodes = episodes_of(answer)
    lengths = scripted_lengths(given, len(episodes))
    if is_cem:  # these scripts keep one elite, so the mean is the last generation's best
        first = len(episodes) - given.population
        winning = [first + int(lengths[first:].argmax())]
    else:
        size = given.n_eval_episodes
        first = size * int(lengths.reshape(-1, size).sum(axis=1).argmax())
        winning = list(range(first, first + size))
    for k in winning:
        for breach in acted_on(clause, answer.theta, k, episodes[k][: lengths[k]], precision):
            what = f"{breach.field}, the best-scoring, which the theta returned did not play"
            yield breach._replace(field=what)


def learning_claims(given: Record, answer: Record, precision: Precision) -> Iterator[Breach]:
    yield from played_out("PG-3", given, answer)
    lengths = scripted_lengths(given, given.n_episodes)
    yield from near("PG-3", "totals", answer.totals, lengths)
    learner = Learner([[0.0] * 4] * 2, 0.0, precision)
    rights, chances = [], []
    with suppress(TooClose):
        for steps, length in zip(episodes_of(answer), lengths, strict=True):
            played = [(row[:4], 0.0, int(row[ACTION]), 1.0) for row in steps[:length].tolist()]
            for seen, _, action, _ in played:
                rights.append(action == 1)
                chances.append(softmax_prob_right(learner.policy(seen, 0.0)[0]))
            learner.learn(played, given.alpha_theta, given.alpha_w, given.gamma)
        theta = [*learner.left, *learner.right]
        tolerance = learner.tolerance(theta, learner.theta_error)
        yield from near("PG-3", "theta", answer.theta, theta, tolerance)
        yield from drawn_from(np.array(rights), np.array(chances))


def drawn_from(rights: Any, chances: Array) -> Iterator[Breach]:
    unlikelier = np.minimum(chances, 1 - chances)
    against = rights == (chances < 0.5)
    rare = unlikelier < 0.02
    for measure in (
        calibration("actions that are right", rights, chances),
        calibration("actions that are the less likely one", against, unlikelier),
        calibration("actions with a chance below 2%", against[rare], unlikelier[rare]),
    ):
        if measure.failed:
            shares = f"{measure.expected:.4g}", f"{measure.actual:.4g}"
            yield Breach("PG-3", measure.name, *shares, measure.tolerance())


class Script(NamedTuple):
    inputs: tuple[Any, ...]
    falls: Sequence[int]  # the episodes' lengths, over and over; past 500 the time limit decides


def climbs(*heat: float) -> list[Script]:
    def script(n_episodes: int, *falls: int) -> Script:
        return Script((len(falls) // n_episodes - 1, n_episodes, 1, 0.9, *heat), falls)

    return [
        script(2, 30, 40, 50, 60, 45, 25, 35, 20),
        script(2, 30, 40, 60, 60, 50, 70, 80, 40, 20, 20),  # ties
        script(3, 40, 40, 40, 10, 10, 99, 50, 50, 19),  # only the mean says no
        script(3, 40, 40, 40, 10, 39, 72),  # only the mean says yes
        script(1, 30, 90, 40, 60),
        script(1, 30, 200, 201, 476, 499, 500),
        script(1, 30, 550, 600, 500),
        script(1, 30, 480, *[9] * 77, 490),
        script(1, *[9] * 300, 40, 9),
        script(10, *[9] * 800, *[12] * 10),
    ]


def generations(population: int, *falls: int) -> Script:
    return Script((len(falls) // population, population, 1, 1, 0.5, 100), falls)


ENDS = (499, 500, 600, 1, 12, 201)
SCRIPTS: dict[str, tuple[Claims, list[Script]]] = {
    "evaluate_policy": (
        score_claims,
        [
            Script(((0.5, -1, 3, 0.25), 3), (30, 50, 41)),
            *(Script((theta, 6), ENDS) for theta in [(0.5, -1, 3, 0.25), (-20, 1, 500, -3)]),
            Script(((0, 0, 0, 0), 10), (500, 500, 500, 7)),
            Script(((1e-9, 1e-9, -1e-8, 1e-9), 120), (3, 4, 9)),
        ],
    ),
    "simulated_annealing": (search_claims, climbs()),
    "metropolis_annealing": (search_claims, [*climbs(40, 0.95), *climbs(0, 1)[:5]]),
    "cross_entropy_method": (
        search_claims,
        [
            generations(3, 30, 50, 40, 45, 35, 55),
            generations(4, 200, 499, 500, 201),
            generations(2, 550, 600),
            generations(2, 500, 500, 500, 500, 500, 500, 40, 60),
            generations(2, *[9] * 98, 40, 60),
            generations(200, *[2] * 199, 60),
        ],
    ),
    "reinforce_cartpole": (
        learning_claims,
        [
            Script((3, 2**-10, 0.1, 0.9), (20, 12, 9)),
            Script((7, 2**-17, 2**-6, 0.99), (*ENDS, 30)),
            Script((4, 2**-20, 0.5, 1), (600, 500, 30, 499)),
            Script((10, 2**-15, 2**-10, 0.9), (500, 600)),
            Script((8, 0.25, 0, 0.25), (400,)),  # far from even chances, to test the sampling
            Script((5000, 2**-14, 2**-10, 0.99), (2, 1, 3)),
        ],
    ),
}


def scripted_request(operation: Operation, script: Script, precision: Precision) -> Values:
    loan = Loan(falls=tuple(script.falls))
    return own_request(operation, script.inputs, precision) | {"draws": loan}


def spare_episodes(request: Values, answer: Answer | None) -> int | None:
    if answer is None or isinstance(answer, Refusal):
        return None
    return len(answer["episode_sizes"]) - episodes_due(Record(**request))


def scripted_comparisons(port: Supervisor, operation: Operation, seed: int) -> list[Comparison]:
    """There are none unless the port plays just the run's episodes, in Gymnasium's CartPole.

    One that plays others too, for a log or in spare lanes, cannot be told from its steps alone.
    """
    claims, scripts = SCRIPTS[operation.name]
    requests = [scripted_request(operation, script, port.precision) for script in scripts]
    if spare_episodes(requests[0], port.try_out(operation, requests[0])) != 0:
        return []
    answers = port.ask(operation, requests, seed=seed, patience=PATIENCE)
    examination = Examination(operation, claims, operation.clauses, port.precision)
    judged = [
        (request, answer)
        for request, answer in zip(requests, answers, strict=False)
        if (spare_episodes(request, answer) or 0) <= 0
    ]
    return examination.comparisons(
        [request for request, _ in judged], [answer for _, answer in judged]
    )
