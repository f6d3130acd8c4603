"""A reading: one of the ways in which a correct port may take the draws of a run.

Each is a rearrangement that leaves every distribution as it is, so none can excuse a fault.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from rlref.conformance.evidence.functions.cases import SPARE_DRAWS
from rlref.conformance.evidence.own_generator.roles import Role, Use
from rlref.conformance.targets.watching.watch import Loan
from rlref.core.cross_entropy import standard_normal
from rlref.core.randomness import Tape

Draw = tuple[Use, float]
NORMAL = (Role.RADIUS, Role.ANGLE)

# An order is a key for a stable sort of the draws.
Order = Callable[[Use], Any]
AS_NEEDED: dict[str, Order] = {
    "as in the clauses": lambda use: 0,
    "each candidate with its episodes": lambda use: use.turn,
    "acceptance before the episodes": lambda use: (use.turn, use.role is Role.START),
    "acceptance before the noise": lambda use: (use.turn, use.role is not Role.ACCEPTANCE),
    "normal values by coordinate": lambda use: (
        use.generation,
        use.role is Role.START,
        use.coordinate,
    ),
}
AT_THE_OUTSET: dict[str, Order] = {
    "all noise first": lambda use: use.role not in (Role.NOISE, *NORMAL),
    "all noise and acceptance first": lambda use: use.role is Role.START,
    "all starts first": lambda use: use.role is not Role.START,
    "all acceptance first": lambda use: use.role is not Role.ACCEPTANCE,
    "all noise, then all acceptance": lambda use: (use.role is Role.START, use.role.value),
    "all acceptance, then all noise": lambda use: (use.role is Role.START, -use.role.value),
}


def after_the_start(order: Order) -> Order:
    return lambda use: (use.turn > 0, order(use))


UP_FRONT = AT_THE_OUTSET | {
    f"{name}, once the start is scored": after_the_start(order)
    for name, order in AT_THE_OUTSET.items()
}
ORDERS = AS_NEEDED | UP_FRONT

EVEN_WHEN_COLD = "drawn even at temperature 0"
ACCEPTANCES: dict[str, Callable[[float], bool]] = {
    "always drawn": lambda gain: True,
    EVEN_WHEN_COLD: lambda gain: True,
    "drawn unless there is a gain": lambda gain: gain <= 0,
    "drawn only for a loss": lambda gain: gain < 0,
}
BY_COMPONENT = ("drawn by component for each candidate", "drawn by component for all at once")
OWN_STARTS = ("drawn one by one", *BY_COMPONENT)
GYMNASIUM_STARTS = ("left to Gymnasium", "left to Gymnasium, seeded by a draw")


class Reading(NamedTuple):
    order: str
    acceptance: str
    starts: str
    normals: str  # from the "library", or made from two draws with the "cosine" or the "sine"
    mirrored: Role | None  # the role in which the port takes u as the clauses take 1 − u
    components: tuple[int, ...] = (0, 1, 2, 3)  # of a start, in the order drawn

    @property
    def is_lazy(self) -> bool:
        """Whether the number of draws depends on the scores."""
        return not ACCEPTANCES[self.acceptance](1)

    def loan(self, uses: Sequence[Use], draws: Sequence[float]) -> Loan:
        """What to lend a port that reads this way, so that it runs as the reference did."""
        is_drawn = ACCEPTANCES[self.acceptance]
        taken = [
            (use, self.value(use, draw))
            for use, draw in zip(uses, draws, strict=False)
            if use.role is not Role.ACCEPTANCE or is_drawn(use.gain)
        ]
        if self.acceptance == EVEN_WHEN_COLD:
            taken = with_idle_acceptances(taken)
        taken.sort(key=lambda draw: ORDERS[self.order](draw[0]))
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
            elif role is Role.START and self.starts in GYMNASIUM_STARTS:
                starts += values
                uniforms += values[::4] if self.starts.endswith("by a draw") else []
            elif role is Role.START and self.starts in BY_COMPONENT:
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
        return role, use.turn if self.starts == BY_COMPONENT[0] else 0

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
    starts = GYMNASIUM_STARTS + OWN_STARTS if takes_starts else OWN_STARTS
    normals = ["library"] if takes_normals else ["cosine", "sine"]
    can_mirror = roles - {Role.ANGLE} - ({Role.RADIUS} if takes_normals else set())
    mirrors = [None, *(role for role in Role if role in can_mirror)]
    only_for_others = ("normal",) if Role.NOISE in roles else ("acceptance", "scored")
    orders = [name for name in ORDERS if not any(word in name for word in only_for_others)]
    options: Any = itertools.product(orders, ACCEPTANCES, starts, normals, mirrors)
    return (
        reading
        for reading in itertools.starmap(Reading, options)
        if not (reading.is_lazy and reading.order in UP_FRONT and "acceptance" in reading.order)
    )
