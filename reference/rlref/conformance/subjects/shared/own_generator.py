"""What an operation declares so that it can be judged when the draws are the port's own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from rlref.conformance.subjects.shared.claims import Claims
from rlref.conformance.subjects.shared.draws import Use
from rlref.conformance.subjects.shared.fields import Record
from rlref.conformance.subjects.shared.inputs import Inputs
from rlref.conformance.subjects.shared.samples import Sampling
from rlref.conformance.subjects.shared.stages import Model, Stage


class Implications(NamedTuple):
    """What follows from an answer alone."""

    claims: Claims
    inputs: Sequence[Inputs]  # besides those of the taped cases
    are_complete: bool = False  # with the samples, they hold the port to all of each clause
    extreme_inputs: Sequence[Inputs] = ()  # to be tried under the most extreme draws
    may_never_end: bool = False  # after one breach, a later request might run for ever
    follows: Collection[Stage[Any]] = ()  # the stages that the claims take from the model


@dataclass(frozen=True, eq=False)
class Lending:
    """What is needed to lend Python code the draws of the taped cases."""

    uses: Callable[[Record, Record], Iterator[Use]]  # of a run's draws, in the clauses' order
    # Plain runs show the order of a port's draws, at parameters that hide most faults.
    plain_inputs: Sequence[Inputs]
    # Any one of these, near the model's, shows that a loan is followed.
    plain_fields: tuple[str, ...]
    is_telling: Callable[[Record], bool] = lambda given: True
    # At most how many draws cannot matter, and so may be left out.
    idle_draws: Callable[[Record], int] = lambda given: 0


class Script(NamedTuple):
    inputs: Inputs
    falls: Sequence[int]  # the episodes' lengths, over and over; past 500 the time limit decides


class Scripts(NamedTuple):
    """Runs in Gymnasium's CartPole, watched step by step while its episodes fall as scripted."""

    claims: Claims
    scripts: Sequence[Script]
    episodes_due: Callable[[Record], int]
    are_complete: bool = False  # the steps show all of the run, as they do not a search's noise


class EpisodeCounter(Protocol):
    """Runs a port's function, and counts the episodes that it plays."""

    uses_gymnasium: bool
    takes_normals: bool

    def episodes(self, *inputs: Any) -> float: ...


class Uncountable(Exception):
    pass


class Miscount(NamedTuple):
    what: str
    expected: float
    actual: float


class OwnGenerator(NamedTuple):
    samples: Sequence[Sampling]
    stand_ins: Sequence[Sampling] = ()  # samples for a port that can be given no draws at all
    implications: Implications | None = None
    lending: Lending | None = None
    scripts: Scripts | None = None
    miscounts: Callable[[EpisodeCounter], Iterator[Miscount]] | None = None

    def sound_for(self, model: Model) -> "OwnGenerator":
        """Less whatever assumes a stage to be the reference's, which in this model it is not."""
        model = Model(
            *(each for each in model.deviations if not each.alternative.keeps_distributions)
        )
        if not model.deviations:
            return self

        def is_sound(sampling: Sampling) -> bool:
            return sampling.exact is None or model.differs_only_in(sampling.follows)

        implications = self.implications
        if implications and not model.differs_only_in(implications.follows):
            implications = None
        elif implications and not all(map(is_sound, [*self.samples, *self.stand_ins])):
            implications = implications._replace(are_complete=False)
        samples, stand_ins = (
            list(filter(is_sound, self.samples)),
            list(filter(is_sound, self.stand_ins)),
        )
        return OwnGenerator(samples, stand_ins, implications, self.lending)
