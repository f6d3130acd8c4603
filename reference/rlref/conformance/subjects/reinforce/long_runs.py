"""Long runs of REINFORCE, most of them on draws that force each action."""

from collections.abc import Callable, Iterator, Sequence

from rlref.conformance.subjects.cartpole.known_episodes import (
    OUTLASTS_BY_FAR,
    OUTLASTS_FROM_REST,
    SPRINTS,
    KnownEpisode,
    both_ways,
)
from rlref.conformance.subjects.cartpole.landings import on_the_limits
from rlref.conformance.subjects.shared.long_runs import STEPS, Alternatives, Run, Source, sources
from rlref.core.cartpole import TIME_LIMIT, State, cartpole_observe, cartpole_reset, cartpole_step
from rlref.core.notation import LEFT, RIGHT, Action
from rlref.core.policy import linear_policy
from rlref.public.randomness import Tape
from rlref.public.reinforce import corridor_rollout

FORCING = {RIGHT: 1 / STEPS, LEFT: 1 - 1 / STEPS}  # draws that leave the policy no say
Chooser = Callable[[State, int], Action]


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
    draws, state, failed = list(start), cartpole_reset(Tape(start)), False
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
    yield [Run((5000, 2**-10, 2**-10, 0.99), toppling_episodes(Source(0)))]  # the defaults
