"""The cross-entropy method, when the draws are the port's own."""

import itertools
from collections.abc import Iterator
from functools import partial

from rlref.conformance.subjects.searches.cross_entropy.claims import (
    OF_THE_REFIT,
    generation_miscounts,
    method_claims,
    method_episodes,
    method_step_claims,
    refit_claims,
)
from rlref.conformance.subjects.searches.cross_entropy.samples import (
    generation_samples,
    normal_pairs,
)
from rlref.conformance.subjects.searches.inputs import any_scores, scores_with_plateaus
from rlref.conformance.subjects.searches.own_generator import SIX_SCORES, final_fields, final_theta
from rlref.conformance.subjects.searches.scores import N_OBSERVATIONS
from rlref.conformance.subjects.shared.draws import Role, Use
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.own_generator import (
    Implications,
    Lending,
    OwnGenerator,
    Script,
    Scripts,
)
from rlref.conformance.subjects.shared.stages import Model
from rlref.core.cross_entropy import extra_variance


def own_normals(model: Model) -> OwnGenerator:
    return OwnGenerator([normal_pairs()])


def generation_draws(n_episodes: int, given: Record, answer: Record) -> Iterator[Use]:
    n_params = getattr(given, "n_params", N_OBSERVATIONS)
    for t in range(given.n_iter):
        turns = range(t * given.population, (t + 1) * given.population)
        for turn, i in itertools.product(turns, range(n_params)):
            yield Use(Role.RADIUS, turn, generation=t, coordinate=i)
            yield Use(Role.ANGLE, turn, generation=t, coordinate=i)
        for turn in turns:
            yield from [Use(Role.START, turn, generation=t)] * (4 * n_episodes)


def own_cross_entropy_searches(model: Model) -> OwnGenerator:
    late, rising = scores_with_plateaus(1001), (1, 2, 3, 4, 5, 6, 7, 8)
    return OwnGenerator(
        samples=[final_fields((1, 2, 3, 2, 2, 1, 2, SIX_SCORES), "mean", "deviation")],
        stand_ins=[
            generation_samples(model, 5, (3, 2, 2.5), 250),
            generation_samples(model, 2, (0.25, 0, 25), 250),
            generation_samples(model, 60, (1, 1, 80), 25),
        ],
        implications=Implications(
            refit_claims,
            [
                (1, 50, 200, 40, 1, 0.5, 25, any_scores(seeded("population"), 10_000)),
                (2, 250, 4, 2, 1, 0.5, 400, late),
                *((3, n_iter, 3, 1, 1, 0.5, n_iter - 1, late[:300]) for n_iter in (3, 26, 100)),
            ],
            are_complete=True,
            follows=OF_THE_REFIT,
        ),
        lending=Lending(
            partial(generation_draws, 0),
            [(3, 1, 4, 2, 1, 0, 25, rising), (3, 2, 4, 4, 1, 0.5, 25, rising[::-1])],
            ("candidates",),
        ),
    )


def draws_of_no_spread(given: Record) -> int:
    has_collapsed = given.deviation == 0 or (given.n_elite == 1 and given.n_iter > 1)
    last_extra = extra_variance(given.n_iter - 1, given.extra_deviation, given.extra_iterations)
    return int(8 * given.population * given.n_iter) if has_collapsed and not last_extra else 0


def one_elite(population: int, *falls: int) -> Script:
    return Script((len(falls) // population, population, 1, 1, 0.5, 100), falls)


def own_cross_entropy_on_cartpole(model: Model) -> OwnGenerator:
    return OwnGenerator(
        samples=[final_theta((1, 3, 1, 2, 1, 2), 250)],
        stand_ins=[
            final_theta((1, 6, 6, 4, 0, 25), 150),  # every candidate is kept
            final_theta((1, 4, 1, 0.25, 0, 25), 300),
            final_theta((3, 1, 1, 0, 4, 1.5), 500),  # only the extra noise moves it
        ],
        implications=Implications(method_claims, []),
        lending=Lending(
            partial(generation_draws, 1),
            [(1, 5, 1, 1, 0, 25), (1, 3, 3, 1, 0.5, 25), (2, 5, 2, 1, 0.5, 25)],
            ("theta",),
            idle_draws=draws_of_no_spread,
        ),
        scripts=Scripts(
            method_step_claims,
            [
                one_elite(3, 30, 50, 40, 45, 35, 55),
                one_elite(4, 200, 499, 500, 201),
                one_elite(2, 550, 600),
                one_elite(2, 500, 500, 500, 500, 500, 500, 40, 60),
                one_elite(2, *[9] * 98, 40, 60),
                one_elite(200, *[2] * 199, 60),
            ],
            method_episodes,
        ),
        miscounts=generation_miscounts,
    )
