"""Which stages each operation depends on, and so which alternatives can show in it."""

import itertools
from functools import cache
from typing import Any, cast

from rlref.conformance.subjects.cartpole import (
    episode_stages,
    interface_stages,
    lane_stages,
    motion_stages,
    start_stages,
)
from rlref.conformance.subjects.generator import stages as generator_stages
from rlref.conformance.subjects.generator.model import Generator
from rlref.conformance.subjects.shared import draw_stages
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import seeded
from rlref.conformance.subjects.shared.precision import FLOAT64
from rlref.conformance.subjects.shared.stages import (
    REFERENCE,
    Alternative,
    F,
    Model,
    Stage,
    alternatives_in,
)
from rlref.conformance.subjects.table import ALTERNATIVES, OPERATIONS

GYM = "gym"  # what stands for an operation when an environment is judged


@cache
def stages_of(name: str) -> frozenset[Stage[Any]]:
    """For an operation they are found by running it."""
    if name == GYM:
        modules = (
            motion_stages,
            episode_stages,
            start_stages,
            lane_stages,
            interface_stages,
            generator_stages,
        )
        return frozenset(each.stage for each in alternatives_in(*modules)) - {
            start_stages.observation
        }

    operation, called = OPERATIONS[name], set[Stage[Any]]()

    class Watched(Model):
        def __getitem__(self, stage: Stage[F]) -> F:
            def call(*arguments: Any) -> Any:
                called.add(stage)
                return stage.default(*arguments)

            return cast(F, call)

    inputs = [*itertools.islice(operation.probes(FLOAT64), 1)]
    inputs += [operation.any_inputs(seeded(seed)) for seed in range(min(operation.sweep, 8))]
    for each in inputs:
        request = dict(zip((field.name for field in operation.request), each, strict=True))
        operation.answer(Watched(), Record(**request), Generator(REFERENCE, 0))
    if operation.random:
        called |= {draw_stages.counts_its_draws, generator_stages.stream}
    return frozenset(called)


def alternatives_of(name: str) -> list[Alternative]:
    return [each for each in ALTERNATIVES.values() if each.stage in stages_of(name)]
