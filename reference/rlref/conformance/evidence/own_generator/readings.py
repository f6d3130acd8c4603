"""A reading: one of the ways in which a correct port may take the draws of a run.

Each is a rearrangement that leaves every distribution as it is, so none can excuse a fault.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from rlref.conformance.evidence.functions.cases import SPARE_DRAWS
from rlref.conformance.subjects.shared.draws import Role, Use
from rlref.conformance.targets.watching.watch import Loan
from rlref.core.cross_entropy import standard_normal
from rlref.public.randomness import Tape

Draw = tuple[Use, float]
NORMAL = (Role.RADIUS, Role.ANGLE)


class Order(NamedTuple):
    name: str
    key: Callable[[Use], Any]  # for a stable sort of the draws
    only_with: Role | None = None  # the role that a run must have for this order to differ
    is_up_front: bool = False  # it draws for the whole run at once
    draws_acceptance_ahead: bool = False


AS_NEEDED = (
    Order("as in the clauses", lambda use: 0),
    Order("each candidate with its episodes", lambda use: use.turn),
    Order(
        "acceptance before the episodes", lambda use: (use.turn, use.role is Role.START), Role.NOISE
    ),
    Order(
        "acceptance before the noise",
        lambda use: (use.turn, use.role is not Role.ACCEPTANCE),
        Role.NOISE,
    ),
    Order(
        "normal values by coordinate",
        lambda use: (use.generation, use.role is Role.START, use.coordinate),
        Role.RADIUS,
    ),
)


def at_the_outset(name: str, key: Callable[[Use], Any], draws_acceptance_ahead: bool) -> Order:
    only_with = Role.NOISE if draws_acceptance_ahead else None
    return Order(name, key, only_with, True, draws_acceptance_ahead)


AT_THE_OUTSET = (
    at_the_outset("all noise first", lambda use: use.role not in (Role.NOISE, *NORMAL), False),
    at_the_outset("all noise and acceptance first", lambda use: use.role is Role.START, True),
    at_the_outset("all starts first", lambda use: use.role is not Role.START, False),
    at_the_outset("all acceptance first", lambda use: use.role is not Role.ACCEPTANCE, True),
    at_the_outset(
        "all noise, then all acceptance", lambda use: (use.role is Role.START, use.role.value), True
    ),
    at_the_outset(
        "all acceptance, then all noise",
        lambda use: (use.role is Role.START, -use.role.value),
        True,
    ),
)


def after_the_start(order: Order) -> Order:
    return order._replace(
        name=f"{order.name}, once the start is scored",
        key=lambda use: (use.turn > 0, order.key(use)),
        only_with=Role.NOISE,
    )


ORDERS = (*AS_NEEDED, *AT_THE_OUTSET, *map(after_the_start, AT_THE_OUTSET))


class Acceptance(Enum):
    """When the draw for acceptance is taken."""

    ALWAYS = auto()
    EVEN_WHEN_COLD = auto()
    UNLESS_THERE_IS_A_GAIN = auto()
    ONLY_FOR_A_LOSS = auto()

    def is_drawn(self, gain: float) -> bool:
        if self is Acceptance.UNLESS_THERE_IS_A_GAIN:
            return gain <= 0
        return gain < 0 if self is Acceptance.ONLY_FOR_A_LOSS else True


class StartDraws(Enum):
    GYMNASIUMS = auto()
    GYMNASIUMS_SEEDED_BY_A_DRAW = auto()
    ONE_BY_ONE = auto()
    BY_COMPONENT_FOR_EACH_CANDIDATE = auto()
    BY_COMPONENT_FOR_ALL = auto()

    @property
    def are_gymnasiums(self) -> bool:
        return self in (StartDraws.GYMNASIUMS, StartDraws.GYMNASIUMS_SEEDED_BY_A_DRAW)


class Reading(NamedTuple):
    order: Order
    acceptance: Acceptance
    starts: StartDraws
    normals: str  # from the "library", or made from two draws with the "cosine" or the "sine"
    mirrored: Role | None  # the role in which the port takes u as the clauses take 1 − u
    components: tuple[int, ...] = (0, 1, 2, 3)  # of a start, in the order drawn

    @property
    def is_lazy(self) -> bool:
        """Whether the number of draws depends on the scores."""
        return not self.acceptance.is_drawn(1)

    def loan(self, uses: Sequence[Use], draws: Sequence[float]) -> Loan:
        """What to lend a port that reads this way, so that it runs as the reference did."""
        taken = [
            (use, self.value(use, draw))
            for use, draw in zip(uses, draws, strict=False)
            if use.role is not Role.ACCEPTANCE or self.acceptance.is_drawn(use.gain)
        ]
        if self.acceptance is Acceptance.EVEN_WHEN_COLD:
            taken = with_idle_acceptances(taken)
        taken.sort(key=lambda draw: self.order.key(draw[0]))
        uniforms: list[float] = []
        normals: list[float] = []
        starts: list[float] = []
        for (role, _), run in itertools.groupby(taken, key=self.block_of):
            values = [value for _, value in run]
            if role is Role.START:
                values = [values[i + k] for i in range(0, len(values), 4) for k in self.components]
            if role is Role.RADIUS and self.normals == "library":
                pairs = Tape(values)
                normals += [standard_normal(pairs) for _ in values[::2]]
            elif role is Role.START and self.starts.are_gymnasiums:
                starts += values
                uniforms += (
                    values[::4] if self.starts is StartDraws.GYMNASIUMS_SEEDED_BY_A_DRAW else []
                )
            elif role is Role.START and self.starts is not StartDraws.ONE_BY_ONE:
                uniforms += [value for i in range(4) for value in values[i::4]]
            else:
                uniforms += values
        # With these no list is empty, so that draws beyond the expected ones are counted.
        spare = (*draws[len(uses) :], 0.5, 0.5)[:SPARE_DRAWS]
        return Loan(*((*each, *spare) for each in (uniforms, normals, starts)))

    def block_of(self, draw: Draw) -> tuple[Role, int]:
        """What tells apart runs of draws that the port takes in one go."""
        use, _ = draw
        role = Role.RADIUS if use.role in NORMAL else use.role
        return role, use.turn if self.starts is StartDraws.BY_COMPONENT_FOR_EACH_CANDIDATE else 0

    def value(self, use: Use, draw: float) -> float:
        if use.role is Role.ANGLE and self.normals == "sine":
            return (draw + 0.25) % 1
        return 1 - draw if use.role is self.mirrored else draw


def with_idle_acceptances(taken: list[Draw]) -> list[Draw]:
    """A draw that decides nothing, after each candidate that has noise and no acceptance."""
    filled: list[Draw] = []
    for turn, group in itertools.groupby(taken, key=lambda draw: draw[0].turn):
        draws = list(group)
        roles = {use.role for use, _ in draws}
        filled += draws
        if Role.NOISE in roles and Role.ACCEPTANCE not in roles:
            filled.append((Use(Role.ACCEPTANCE, turn), 0.5))
    return filled


def counts(loan: Loan) -> tuple[int, ...]:
    """How many uniform draws, normal values and draws for starts a port should take."""
    return tuple(len(each) - SPARE_DRAWS for each in loan[:3])


def readings(roles: set[Role], takes_normals: bool, takes_starts: bool) -> Iterator[Reading]:
    """Every reading of these roles that uses the lists which the port was seen to take from."""
    starts = [each for each in StartDraws if takes_starts or not each.are_gymnasiums]
    normals = ["library"] if takes_normals else ["cosine", "sine"]
    can_mirror = roles - {Role.ANGLE} - ({Role.RADIUS} if takes_normals else set())
    mirrors = [None, *(role for role in Role if role in can_mirror)]
    orders = [order for order in ORDERS if order.only_with in (None, *roles)]
    options: Any = itertools.product(orders, Acceptance, starts, normals, mirrors)
    return (
        reading
        for reading in itertools.starmap(Reading, options)
        if not (reading.is_lazy and reading.order.draws_acceptance_ahead)
    )
