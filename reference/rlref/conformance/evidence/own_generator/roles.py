"""What each draw of a run is for, in the order that the clauses take them."""

import itertools
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from rlref.conformance.subjects.searches.annealing.operations import walk
from rlref.conformance.subjects.searches.operations import Episodes
from rlref.conformance.subjects.shared.operation import Record
from rlref.core.annealing import Iteration
from rlref.core.randomness import Tape


class Role(Enum):
    START = auto()
    ACTION = auto()
    NOISE = auto()
    RADIUS = auto()  # of a normal value
    ANGLE = auto()
    ACCEPTANCE = auto()


class Use(NamedTuple):
    role: Role
    turn: int = 0  # which candidate, or which episode of a learner, the draw belongs to
    gain: float = 0.0  # in temperatures: what a draw for acceptance decides on
    generation: int = 0  # of the cross-entropy method
    coordinate: int = 0


def starts(n_episodes: int, turn: int = 0) -> list[Use]:
    return [Use(Role.START, turn)] * (4 * n_episodes)


def climb(given: Record, steps: list[Iteration], n_params: int, n_episodes: int) -> Iterator[Use]:
    temperature, current_score = getattr(given, "temperature", 0), steps[0].score
    yield from starts(n_episodes)
    for turn, step in enumerate(steps[1:], 1):
        yield from [Use(Role.NOISE, turn)] * n_params
        yield from starts(n_episodes, turn)
        if temperature > 0:
            yield Use(Role.ACCEPTANCE, turn, (step.score - current_score) / temperature)
            temperature *= given.cooling
        if step.accepted:
            current_score = step.score


def scripted_climb(given: Record, answer: Record) -> Iterator[Use]:
    script = iter(given.scores)
    steps = walk(lambda _: next(script), given.n_params, given, Tape(given.draws))
    return climb(given, steps, given.n_params, 0)


def cartpole_climb(given: Record, answer: Record) -> Iterator[Use]:
    episodes = Episodes(given.draws, given.n_eval_episodes)
    return climb(given, walk(episodes, 4, given, episodes.tape), 4, given.n_eval_episodes)


def generations(given: Record, n_params: int, n_episodes: int) -> Iterator[Use]:
    for t in range(given.n_iter):
        turns = range(t * given.population, (t + 1) * given.population)
        for turn, i in itertools.product(turns, range(n_params)):
            yield Use(Role.RADIUS, turn, generation=t, coordinate=i)
            yield Use(Role.ANGLE, turn, generation=t, coordinate=i)
        for turn in turns:
            yield from [Use(Role.START, turn, generation=t)] * (4 * n_episodes)


def learning(given: Record, answer: Record, n_starts: int) -> Iterator[Use]:
    for turn, total in enumerate(answer.totals):
        yield from starts(n_starts, turn)
        yield from [Use(Role.ACTION, turn)] * int(abs(total))


USES: dict[str, Callable[[Record, Record], Iterator[Use]]] = {
    "corridor_rollout": lambda given, answer: (Use(Role.ACTION) for _ in answer.actions),
    "reinforce_corridor": lambda given, answer: learning(given, answer, 0),
    "evaluate_policy": lambda given, answer: iter(starts(given.n_episodes)),
    "annealed_search": scripted_climb,
    "simulated_annealing": cartpole_climb,
    "metropolis_search": scripted_climb,
    "metropolis_annealing": cartpole_climb,
    "cross_entropy_search": lambda given, answer: generations(given, given.n_params, 0),
    "cross_entropy_method": lambda given, answer: generations(given, 4, 1),
    "reinforce_cartpole": lambda given, answer: learning(given, answer, 1),
}
