"""The annealed search and the Metropolis search, when the draws are the port's own."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from rlref.conformance.subjects.searches.annealing import stages, step_stages
from rlref.conformance.subjects.searches.annealing.claims import (
    climb_claims,
    climb_episodes,
    climb_miscounts,
    climb_step_claims,
    reach_claims,
)
from rlref.conformance.subjects.searches.annealing.model import (
    Settings,
    cartpole_climb,
    scripted_climb,
)
from rlref.conformance.subjects.searches.annealing.samples import (
    WIDE,
    perturbations,
    sawtooth,
    walks,
)
from rlref.conformance.subjects.searches.inputs import any_scores, scores_with_plateaus
from rlref.conformance.subjects.searches.own_generator import SIX_SCORES, final_fields, final_theta
from rlref.conformance.subjects.shared.draws import LabelledTape, Use
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import Inputs, seeded
from rlref.conformance.subjects.shared.own_generator import (
    Implications,
    Lending,
    OwnGenerator,
    Script,
    Scripts,
)
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.annealing import Iteration
from rlref.core.randomness import Draws

OF_THE_BEST = (
    stages.first_best_score,
    stages.improves,
    stages.kept_score,
    step_stages.start_is_a_gain,
    step_stages.step_size,
    step_stages.step_floor,
    step_stages.step_ceiling,
)
# With this many parameters, a candidate all but never lies within reach of two centres.
VERY_WIDE = 48
FINAL_FIELDS = "best_theta", "best_score", "alpha"
RISING, FALLING = (1, 2, 3, 4, 5, 6, 7, 8), (8, 7, 6, 5, 4, 3, 2, 1)

HILLS = (20, 16, 12, 12, 10, 18, 2, 24, 23, 20, 8, 6, 22, 21, 26, 10, 25, 19, 15, 14, 28, 4, 27, 9)


def climb_draws(
    climb: Callable[[Model, Record, Draws], tuple[Any, list[Iteration]]],
    model: Model,
    given: Record,
    answer: Record,
) -> Iterator[Use]:
    tape = LabelledTape(given.draws)
    climb(model, given, tape)
    return iter(tape.uses)


def ends_on_its_best(model: Model, given: Record) -> bool:
    """Otherwise the result of a climb on CartPole shows nothing of its later draws."""
    _, iterations = cartpole_climb(model, given, LabelledTape(given.draws))
    return len(iterations) > 1 and iterations[-1].best_score > iterations[-2].best_score


def idle_draws(given: Record) -> int:
    """Those for noise of width 0, and for acceptance at temperature 0."""
    noise = Settings.of(given).n_params if given.alpha * given.decay == 0 else 0
    may_be_cold = hasattr(given, "temperature") and given.temperature * given.cooling == 0
    return int(given.n_iter * (noise + may_be_cold))


def wide_searches(*heats: tuple[float, ...]) -> list[Inputs]:
    steps = ((0, 1), (1, 1), (2, 1), (2, 0.5), (12, 1), (12, 0.5), (40, 0.9))
    return [
        (VERY_WIDE, n_iter, 2, decay, *heat, any_scores(seeded(f"wide {k} {n_iter}"), n_iter + 1))
        for n_iter, decay in steps
        for heat in heats
        for k in range(4 if n_iter < 20 else 1)
    ]


def own_annealed_searches(model: Model) -> OwnGenerator:
    long_run = (8, 1000, 1, 0.9, scores_with_plateaus(1001))
    return OwnGenerator(
        samples=[perturbations(), final_fields((1, 5, 2, 0.5, SIX_SCORES), *FINAL_FIELDS)],
        stand_ins=[walks(model, (2, 23, 2, 0.5, HILLS), 150)],
        implications=Implications(
            climb_claims, [*wide_searches(()), long_run], are_complete=True, follows=OF_THE_BEST
        ),
        lending=Lending(
            partial(climb_draws, scripted_climb, model),
            [(3, 4, 1, 1, FALLING), (3, 4, 1, 1, RISING)],
            ("candidates",),
        ),
    )


def own_metropolis_searches(model: Model) -> OwnGenerator:
    long_run = (16, 1000, 1, 0.9, 4, 0.995, scores_with_plateaus(1001))
    return OwnGenerator(
        samples=[final_fields((1, 5, 2, 0.5, 4, 0.75, SIX_SCORES), *FINAL_FIELDS)],
        stand_ins=[
            walks(model, (WIDE, 23, 2, 0.75, 8, 1, HILLS), 100),
            walks(model, sawtooth(10, 2**-4, 0.25), 120),
            walks(model, sawtooth(300, 4, 127 / 128), 6),
        ],
        implications=Implications(
            climb_claims,
            [*wide_searches((0, 1), (2, 1), (4, 0.75), (4, 0)), long_run],
            are_complete=True,
            follows=OF_THE_BEST,
        ),
        lending=Lending(
            partial(climb_draws, scripted_climb, model),
            [(3, 5, 1, 1, 1, 1, FALLING), (3, 5, 1, 1, 1, 1, (1, 2, 1, 3, 2, 4))],
            ("candidates",),
            idle_draws=idle_draws,
        ),
    )


def climb_scripts(*heat: float) -> list[Script]:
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


def on_cartpole(model: Model, plain_inputs: Sequence[Inputs]) -> Lending:
    uses, is_telling = partial(climb_draws, cartpole_climb, model), partial(ends_on_its_best, model)
    return Lending(uses, plain_inputs, ("theta",), is_telling, idle_draws)


def own_annealing_on_cartpole(model: Model) -> OwnGenerator:
    one_move = (4, 1, 2, 0)
    return OwnGenerator(
        samples=[final_theta((5, 1, 2, 0.25), 500)],
        stand_ins=[
            final_theta((1, 1, 2, 0.5), 1500),  # ties are common
            final_theta(one_move, 300),
        ],
        implications=Implications(
            partial(reach_claims, "ANN-6"), [one_move] * 20, extreme_inputs=[one_move]
        ),
        lending=on_cartpole(model, [(3, 2, 1, 1), (2, 10, 1, 0.9), (4, 1, 1, 0.9)]),
        scripts=Scripts(partial(climb_step_claims, "ANN-6"), climb_scripts(), climb_episodes),
        miscounts=partial(climb_miscounts, ()),
    )


def own_metropolis_on_cartpole(model: Model) -> OwnGenerator:
    one_move, cold = (4, 1, 2, 0, 0, 1), (0, 1)
    return OwnGenerator(
        samples=[final_theta((3, 1, 2, 0.5, 16, 0.5), 250)],
        stand_ins=[
            final_theta((1, 1, 2, 0.5, 16, 0.5), 1500),
            final_theta((5, 1, 2, 0, 1024, 1), 2000),  # it wanders until it gains
            final_theta(one_move, 300),
        ],
        implications=Implications(
            partial(reach_claims, "MET-4"), [one_move] * 20, extreme_inputs=[one_move]
        ),
        lending=on_cartpole(
            model, [(3, 2, 1, 1, 1, 1), (2, 10, 1, 0.9, 10, 0.95), (4, 1, 1, 0.9, 1, 1)]
        ),
        scripts=Scripts(
            partial(climb_step_claims, "MET-4"),
            [*climb_scripts(40, 0.95), *climb_scripts(*cold)[:5]],
            climb_episodes,
        ),
        miscounts=partial(climb_miscounts, cold),
    )
