"""Cases as long as the defaults or longer, and with long episodes. `nox -s spec` stores them.

Finding draws that keep so long a run clear of every decision takes too long to do in a check.
"""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rlref.conformance.checks.cases import Case, make_case
from rlref.conformance.checks.landings import on_a_knife_edge, on_the_limits
from rlref.conformance.operations.cartpole import nearly_orthogonal
from rlref.conformance.operations.cross_entropy import normal_draws
from rlref.conformance.operations.known_policies import (
    LEAVES_THE_TRACK_LATE,
    OUTLASTS,
    OUTLASTS_BY_FAR,
    OUTLASTS_FROM_REST,
    SPRINTS,
    STAYS_ON_THE_TRACK,
    KnownEpisode,
)
from rlref.conformance.operations.margins import require_clear_episodes
from rlref.conformance.operations.operation import Operation, TooClose
from rlref.conformance.operations.picker import seeded
from rlref.conformance.operations.precision import FLOAT32, Precision
from rlref.conformance.operations.scoring import pick_scores, scores_with_plateaus
from rlref.core.actions import LEFT, RIGHT, Action
from rlref.core.annealing import begin, consider, perturb
from rlref.core.cartpole import TIME_LIMIT, State, cartpole_observe, cartpole_reset, cartpole_step
from rlref.core.metropolis import metropolis_accepts
from rlref.core.policy import evaluate_policy, linear_policy
from rlref.core.randomness import Tape
from rlref.core.reinforce_on_corridor import corridor_rollout

MOST_SEEDS, MOST_CANDIDATES = 12, 400
STEPS = 1024  # draws are multiples of one over this, so that they are short to write
SOONEST_FALL = 31 / 32  # the start from which θ = 0 scores least
FORCING = {RIGHT: 1 / STEPS, LEFT: 1 - 1 / STEPS}  # draws that leave the policy no say
# A limit of 3 on the speed of the pole, or of the cart, changes the lengths of these episodes.
SPEEDING = (
    ((-1.125, -0.125, 4.5, -0.3125), 0.65625),
    ((1.875, -1.0, 3.3125, -0.5), 0.625),
    ((1.5, -1.0625, 4.75, -0.625), 0.90625),
)
Chooser = Callable[[State, int], Action]


class Run(NamedTuple):
    inputs: Sequence[Any]
    draws: Sequence[float]  # they loop


# Runs in order of preference. The first that is fair at a precision makes its case.
Alternatives = Iterable[Run]


class Source:
    def __init__(self, seed: int) -> None:
        self.uniform = random.Random(seed).random

    def draws(self, n: int, low: float = 0, high: float = 1) -> list[float]:
        first, last = int(low * STEPS) + 1, int(high * STEPS) - 1
        return [(first + int(self.uniform() * (last - first + 1))) / STEPS for _ in range(n)]

    def start(self) -> list[float]:
        """Four equal draws, so that their order does not matter, and not too near the middle."""
        (draw,) = self.draws(1, 0, 0.4)
        return [draw if self.uniform() < 0.5 else 1 - draw] * 4


def sources() -> Iterator[Source]:
    return map(Source, range(MOST_SEEDS))


def both_ways(known: KnownEpisode) -> list[list[float]]:
    return [[known.start] * 4, [1 - known.start] * 4]


def evaluations() -> Iterator[Alternatives]:
    for known in (*SPRINTS, LEAVES_THE_TRACK_LATE, OUTLASTS):
        yield from ([Run((known.theta, 1), start)] for start in both_ways(known))
    for theta, u in SPEEDING:
        yield from ([Run((theta, 1), [draw] * 4)] for draw in (u, 1 - u))
    for landings in (*on_the_limits(), *on_a_knife_edge(24)):
        yield [Run((each.theta, 1), [each.start] * 4) for each in landings]
    for landings in on_the_limits():
        yield [Run((each.theta, 1), [1 - each.start] * 4) for each in landings]
    yield from ([Run(((0, 0, scale, 0), 1), [0.25] * 4)] for scale in (1e-12, 1e12))
    for u, gap in itertools.product((0.125, 0.375, 0.625, 0.875), (1e-11, -1e-11)):
        # The second action turns on the observation having been rounded to float32.
        seen = cartpole_observe(cartpole_step(cartpole_reset([u] * 4), int(u > 0.5))[0])
        yield [Run((nearly_orthogonal((0.5, 0.125, 2, 0), seen, gap), 1), [u] * 4)]
    yield (Run(((0, 0, 0, -1), 300), [u for _ in range(7) for u in s.start()]) for s in sources())


def scripted_climbs(*heat: float) -> Iterator[Alternatives]:
    inputs = 2, 1000, 1, 0.9, *heat, scores_with_plateaus(1001)
    yield (Run(inputs, source.draws(499)) for source in sources())


def slow_climb(inputs: Sequence[Any], improving: set[int], source: Source) -> Run:
    """Candidates with short episodes, which beat the best in just these iterations."""
    n_iter, n_episodes, alpha, decay, *heat = inputs
    temperature, cooling = heat or (0, 1)

    def starts() -> list[float]:
        return [u for _ in range(n_episodes) for u in source.start()]

    draws, current = starts(), np.zeros(4)
    current_score = evaluate_policy("CartPole-v1", current, n_episodes, draws)
    last = begin(current, current_score, alpha)
    for k in range(1, n_iter + 1):
        for _ in range(MOST_CANDIDATES):
            noise, resets = source.draws(4), starts()
            candidate = perturb(current, last.alpha, Tape(noise))
            score = evaluate_policy("CartPole-v1", candidate, n_episodes, resets)
            if (score > last.best_score) == (k in improving) and score < last.best_score + 4:
                with suppress(TooClose):
                    require_clear_episodes(list(candidate), 1e-3, n_episodes, Tape(resets), FLOAT32)
                    break
        acceptance = source.draws(1) if temperature else []
        last = consider(last, candidate, score, decay)
        if metropolis_accepts(score - current_score, temperature, Tape(acceptance)):
            current, current_score = candidate, score
        temperature *= cooling
        draws += noise + resets + acceptance
    return Run(inputs, draws if last.accepted else ())


class Entrant(NamedTuple):
    theta: Sequence[float]
    start: float


def contests() -> Iterator[list[tuple[Entrant, Entrant]]]:
    """Pairs of candidates that a wrong limit of time or place would rank wrongly."""
    for pair in (LEAVES_THE_TRACK_LATE, OUTLASTS), (OUTLASTS, OUTLASTS_BY_FAR):
        first, second = (Entrant([w / 4 for w in known.theta], known.start) for known in pair)
        yield [(first, second)]
    for landings in (*on_the_limits(), *on_a_knife_edge(6)):
        yield [
            (Entrant([w / 2 for w in each.theta], each.start), Entrant(each.theta, each.rival))
            for each in landings
        ]


def climb_past(first: Entrant, second: Entrant, heat: Sequence[float]) -> Run:
    acceptance = [0.5] if heat else []
    to_first = [0.5 + weight / 8 for weight in first.theta]
    onward = [0.5 + (b - a) / 8 for a, b in zip(first.theta, second.theta, strict=True)]
    draws = [SOONEST_FALL] * 4 + to_first + [first.start] * 4 + acceptance
    return Run((2, 1, 8, 1, *heat), draws + onward + [second.start] * 4 + acceptance)


def climb_past_all_but_solved(heat: Sequence[float]) -> Run:
    """A candidate that scores over 495, and then one that scores 500."""
    first, second = ([w / 4 for w in known.theta] for known in (STAYS_ON_THE_TRACK, OUTLASTS))
    acceptance = [0.5] if heat else []
    draws = [SOONEST_FALL] * 80 + [0.5 + weight / 8 for weight in first]
    draws += [STAYS_ON_THE_TRACK.start] * 76 + [LEAVES_THE_TRACK_LATE.start] * 4 + acceptance
    draws += [0.5 + (b - a) / 8 for a, b in zip(first, second, strict=True)]
    return Run((2, 20, 8, 1, *heat), draws + [OUTLASTS.start] * 80 + acceptance)


def generation_of(first: Entrant, second: Entrant) -> Run:
    normals = normal_draws([*first.theta, *second.theta], 1)
    return Run((1, 2, 1, 1, 0, 25), normals + [first.start] * 4 + [second.start] * 4)


def cartpole_climbs(*heat: float) -> Iterator[Alternatives]:
    yield (slow_climb((80, 10, 1, 0.9, *heat), {1, 9, 45, 80}, s) for s in sources())
    yield (slow_climb((300, 1, 1, 0.9, *heat), {1, 3, 300}, s) for s in sources())
    yield [climb_past_all_but_solved(heat)]
    yield from ([climb_past(*pair, heat) for pair in pairs] for pairs in contests())


def scripted_generations() -> Iterator[Alternatives]:
    scores = pick_scores(seeded("population"), 10_000)
    for sizes, fading in ((1, 50, 200, 40), 25), ((1, 250, 16, 12), 400):
        script = scores[: sizes[1] * sizes[2]]
        yield (
            Run((*sizes, scale, scale / 2, fading, script), source.draws(1999))
            for scale in (1, 1 / 16)
            for source in sources()
        )


def toppling_generation(population: int, source: Source) -> list[float]:
    """Candidates that all push away from the way that the pole leans, and so fall at once."""
    small, negative = (0.24, 0.26), (0.42, 0.58)  # angles that make such normal values
    draws = []
    for _ in range(population):
        for angles in negative, small, negative, negative:
            draws += source.draws(1, 0.9) + source.draws(1, *angles)
    return draws + [u for _ in range(population) for u in source.start()]


def wandering_generations(n_iter: int, population: int, source: Source) -> list[float]:
    """The first goes so far among the policies that fall at once that the rest stay there."""
    draws = toppling_generation(population, source)
    for _ in range(n_iter - 1):
        draws += source.draws(8 * population, 0, 0.9)
        draws += [u for _ in range(population) for u in source.start()]
    return draws


def cartpole_generations() -> Iterator[Alternatives]:
    yield (
        Run((50, 10, 5, 2, extra, fading), wandering_generations(50, 10, source))
        for extra, fading in ((0.5, 25), (0.25, 100))
        for source in sources()
    )
    yield (Run((2, 200, 40, 1, 0.5, 25), toppling_generation(200, s)) for s in sources())
    yield [Run((50, 200, 40, 1, 0.5, 60), toppling_generation(200, Source(0)))]
    yield from ([generation_of(*pair) for pair in pairs] for pairs in contests())


def short_corridor_episodes(source: Source) -> list[float]:
    draws = []
    for _ in range(37):
        actions, _ = corridor_rollout((0, 0.3), 1000, source.draws(1000))
        draws += [FORCING[action] for action in actions] if len(actions) < 14 else []
    return draws


def corridor_runs() -> Iterator[Alternatives]:
    for inputs in (1200, 2**-15, 0, 0.5, 1000), (2400, 2**-13, 2**-6, 0.5, 1000):
        yield (Run(inputs, short_corridor_episodes(source)) for source in sources())


def forced(start: Sequence[float], choose: Chooser) -> list[float]:
    """The draws of an episode in which `choose` decides every action."""
    draws, state, failed = list(start), cartpole_reset(start), False
    while not failed:
        action = choose(state, len(draws) - 4)
        state, _, failed = cartpole_step(state, action)
        draws.append(FORCING[action])
    return draws


def always(action: Action) -> Chooser:
    return lambda state, t: action


def obeying(theta: Sequence[float], n_steps: int) -> Chooser:
    return lambda state, t: linear_policy(theta, cartpole_observe(state)) if t < n_steps else RIGHT


def sprinting(side: int) -> Chooser:
    """Back up, cross the track leaning forwards, and push to the end: the cart's top speed."""

    def choose(state: State, t: int) -> Action:
        x, x_dot, theta, theta_dot = state
        backing_up = min(max(0.17 * (-side * 2.1 - x) - 0.23 * x_dot, -0.15), 0.15)
        lean = backing_up if t < 160 else side * 0.18
        return int(side > 0) if side * x > 1.2 else int(6 * (theta - lean) + theta_dot > 0)

    return choose


def toppling_episodes(source: Source) -> list[float]:
    episodes = (forced(source.start(), always(k % 3 % 2)) for k in range(37))
    return [draw for episode in episodes for draw in episode]


def taught(known: KnownEpisode, start: list[float]) -> list[float]:
    """An episode whose start teaches the policy, then the known one, and then a short one."""
    lesson = forced([0.5 + weight / 16 for weight in known.theta], always(RIGHT))
    return lesson + start + [0.5] * min(known.longest, TIME_LIMIT) + forced(start, always(LEFT))


def taught_for_good() -> list[float]:
    """A lesson, and then draws of nearly one half, whose starts teach a very little more each.

    When the draws loop, those of the lesson come in mid-episode.
    """
    lesson = [0.5 - weight / 16 for weight in OUTLASTS_FROM_REST.theta]  # its first push is left
    return lesson + [OUTLASTS_FROM_REST.start] * (30 * (4 + TIME_LIMIT) + 140)


def cartpole_runs() -> Iterator[Alternatives]:
    yield [Run((1, 2**-10, 0, 0.5), forced([0.125, 0.25, 0.625, 0.875], always(RIGHT)))]
    # With α_w = 1 only an episode's first step teaches, and w shows the return of its last.
    for rates in (16, 1, 0.125), (16, 2**-8, 0):
        yield [Run((3, *rates), taught(OUTLASTS_BY_FAR, [OUTLASTS_BY_FAR.start] * 4))]
    yield [Run((104, 16, 0, 0), taught_for_good())]  # it counts as solved for 100 episodes
    for start in both_ways(SPRINTS[0]):
        yield [Run((3, 16, 2**-8, 0), taught(SPRINTS[0], start))]
    for landings in on_the_limits():
        episodes = (forced([each.start] * 4, obeying(each.theta, TIME_LIMIT)) for each in landings)
        yield (Run((1, 2**-17, 0, 0.99), draws) for draws in episodes)
    balancing = OUTLASTS_BY_FAR.theta
    for start, choose in (
        ([0.25] * 4, obeying(balancing, 40)),
        ([0.25] * 4, obeying(balancing, 260)),
        ([0.25] * 4, sprinting(1)),
        ([0.75] * 4, sprinting(-1)),
    ):
        yield from ([Run((2, 2**-17, 2**-6, gamma), forced(start, choose))] for gamma in (0.99, 1))
    for n_episodes in 1200, 5000:
        yield (Run((n_episodes, 2**-18, 2**-10, 0.99), toppling_episodes(s)) for s in sources())


LONG_RUNS: dict[str, Callable[[], Iterator[Alternatives]]] = {
    "reinforce_corridor": corridor_runs,
    "evaluate_policy": evaluations,
    "annealed_search": scripted_climbs,
    "simulated_annealing": cartpole_climbs,
    "metropolis_search": lambda: scripted_climbs(4, 0.995),
    "metropolis_annealing": lambda: cartpole_climbs(10, 0.95),
    "cross_entropy_search": scripted_generations,
    "cross_entropy_method": cartpole_generations,
    "reinforce_cartpole": cartpole_runs,
}


def as_case(operation: Operation, run: Run, precision: Precision) -> Case | None:
    if not run.draws:
        return None
    case = make_case(operation, (*run.inputs, itertools.cycle(run.draws)), precision)
    if case is None:
        return None
    return Case(case.request | {"draws": case.request["draws"][: len(run.draws)]}, case.expected)


def fresh_long_runs(operation: Operation, precision: Precision) -> Iterator[Case]:
    for alternatives in LONG_RUNS[operation.name]():
        cases = (as_case(operation, run, precision) for run in alternatives)
        yield from itertools.islice(filter(None, cases), 1)
