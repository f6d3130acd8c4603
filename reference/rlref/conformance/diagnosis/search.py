"""The search for the one model that reproduces a witness, however many stages differ.

It is a best-first search. From the nearest model so far it tries adding each alternative, with its
number fitted, and dropping each deviation.
"""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.witness import Witness
from rlref.conformance.subjects.shared.numbers import is_short
from rlref.conformance.subjects.shared.stages import Alternative, Deviation, Model

# What one more deviation must gain, so that the simplest model that fits is found first.
PRICE = 0.03
MOST_EXPANSIONS, MOST_FRUITLESS, MOST_RETRIES, MOST_ROUNDS = 14, 3, 4, 5
MOST_DEVIATIONS = 12
LEAST_GAIN = 0.25  # a step that gains less, and less than a twentieth, is fruitless
# A model that is this much farther than the one it came from is not pursued.
WORST_STEP = 1.15


def price(model: Model) -> float:
    """A fitted number can mimic a plain alternative, so it costs a little more."""
    return sum(PRICE if each.value is None else 1.5 * PRICE for each in model.deviations)


def neighbours(witness: Witness, model: Model) -> Iterator[Model]:
    yield from (model.without(each) for each in model.deviations)
    yield from (
        model.also(other) for each in model.deviations for other in each.alternative.usual()
    )
    usual = (
        model.also(each) for alternative in witness.alternatives() for each in alternative.usual()
    )
    groups = (group for group in witness.measured(model) if all(each.is_allowed for each in group))
    measured = (model.also(*group) for group in groups)
    yield from (
        itertools.chain(usual, measured) if witness.is_costly else itertools.chain(measured, usual)
    )


def pairs(witness: Witness, model: Model, idle: Sequence[Deviation]) -> Iterator[Model]:
    """Two deviations of one clause may help only together.

    One that changes nothing by itself may qualify another, as a ceiling does a growth. And an odd
    number may stand for a usual one with a second deviation.
    """
    qualifiers = [each for each in idle if each.is_choice]
    renumbered = [
        usual for each in model.deviations for usual in each.alternative.usual() if usual != each
    ]
    for first in () if witness.is_costly else (*qualifiers, *renumbered):
        for alternative in witness.alternatives():
            if alternative.clauses[0] == first.alternative.clauses[0]:
                yield from (model.also(each, first) for each in alternative.usual())


def is_a_gain(cost: float, earlier: float) -> bool:
    return cost < earlier - min(0.05 * earlier, LEAST_GAIN)


class Descent:
    """One best-first search, which never adds the alternative that is `barred`."""

    def __init__(
        self, witness: Witness, starts: Sequence[Model], barred: Alternative | None = None
    ) -> None:
        self.witness, self.barred, self.seen = witness, barred, set(starts)
        self.order = itertools.count()  # ties go to the model that was met first
        self.queue: list[tuple[float, int, Model]] = []
        for model in starts:
            self.push(model, witness.distance(model))

    def push(self, model: Model, distance: float) -> None:
        heapq.heappush(self.queue, (distance + price(model), next(self.order), model))

    def is_worth_trying(self, model: Model, other: Model) -> bool:
        if other in self.seen or len(other.deviations) > MOST_DEVIATIONS:
            return False
        self.seen.add(other)
        added = other.key - model.key
        is_barred = any(each.alternative is self.barred for each in added)
        return not is_barred and self.witness.promises(model, other)

    def expand(self, model: Model, own: float, others: Iterable[Model]) -> list[Deviation]:
        """Queue those that are not much farther. Returns the deviations that changed nothing."""
        most, idle = WORST_STEP * (own + price(model)), []
        for other in filter(partial(self.is_worth_trying, model), others):
            distance = self.witness.distance(other, most)
            if abs(distance - own) < 1e-9 and price(other) > price(model):
                idle.append(other.deviations[-1])
            elif distance <= most:
                self.push(other, distance)
            if distance == 0 and self.witness.is_costly:
                break
        return idle

    def run(self) -> Model:
        """A model that gets the telling cases right, or else the nearest that was found."""
        best, fruitless = self.queue[0], 0
        for _ in range(MOST_EXPANSIONS):
            if not self.queue or fruitless > MOST_FRUITLESS:
                break
            entry = cost, _, model = heapq.heappop(self.queue)
            if not self.witness.broken(model):
                return model
            fruitless = 0 if is_a_gain(cost, best[0]) else fruitless + 1
            best = min(best, entry)
            own = cost - price(model)
            idle = self.expand(model, own, neighbours(self.witness, model))
            if entry is best and not (self.queue and is_a_gain(self.queue[0][0], cost)):
                self.expand(model, own, pairs(self.witness, model, idle))
        return min([best, *self.queue[:1]])[2]


def fresh_starts(model: Model, given: Model) -> Iterator[tuple[Model, Alternative]]:
    """Ways out of a dead end, each with an alternative that may have mimicked two others."""
    added = [each for each in model.deviations if each not in given.deviations]
    for deviation in added:
        if isinstance(value := deviation.value, float) and not is_short(value):
            yield model.also(deviation.alternative.at(float(f"{value:.3g}"))), deviation.alternative
    for deviation in added:
        earlier = added[: added.index(deviation)]
        yield given.also(*earlier), deviation.alternative


def nearest(witness: Witness, starts: Sequence[Model]) -> Model:
    model = Descent(witness, starts).run()
    if witness.is_costly:
        return model
    for start, suspect in itertools.islice(fresh_starts(model, starts[0]), MOST_RETRIES):
        if not witness.broken(model):
            break
        other = Descent(witness, [start], barred=suspect).run()
        model = min(model, other, key=lambda each: witness.distance(each) + price(each))
    return model


def pruned(witness: Witness, model: Model, kept: Model) -> Model:
    """Less each deviation that it does as well without, but for those that are `kept`."""
    for deviation in reversed(model.deviations):
        if deviation in kept.deviations:
            continue
        simpler = model.without(deviation)
        is_as_near = witness.distance(simpler) <= witness.distance(model) + 1e-9
        if (is_as_near or not witness.broken(simpler)) and witness.broken(
            simpler
        ) <= witness.broken(model):
            model = simpler
    return model


def closest_model(
    witness: Witness, oracle: Model, known: Sequence[Deviation], searches: bool
) -> tuple[Model, Sequence[Comparison]]:
    """The model, and what still fails against it. `known` were found in other operations."""
    starts = [oracle.also(*known), oracle]
    for _ in range(MOST_ROUNDS):
        model = pruned(witness, nearest(witness, starts) if searches else starts[0], oracle)
        had_fitted = not witness.broken(model)
        residue = witness.residue(model)
        # A model that fitted the telling cases may be mended, now that there are more of them.
        if not (residue and had_fitted and witness.broken(model)):
            break
        starts = [model, *starts]
    if residue and witness.certain:
        # What the search added may only have mimicked one of these.
        added = [each for each in model.deviations if each not in oracle.deviations]
        bases = dict.fromkeys([oracle, *(model.without(each) for each in added), model])
        completed = [other for base in bases if (other := witness.completed(base)) != base]
        model = min([*completed, model], key=witness.whole_distance)
        residue = witness.residue(model)
    return model, residue


def rivals(witness: Witness, model: Model, deviation: Deviation) -> list[Deviation]:
    """Other deviations that do as well in this one's place, on the telling cases."""
    rest, most = model.without(deviation), witness.distance(model) + 1e-9
    others = (each for alternative in witness.alternatives() for each in alternative.usual())
    same_number = [
        each.at(deviation.value)
        for each in witness.alternatives()
        if each.parameter and deviation.value is not None
    ]
    found: dict[Alternative, Deviation] = {}
    for other in [*others, *same_number]:
        if (
            other.alternative is deviation.alternative
            or other.alternative in found
            or not other.is_allowed
        ):
            continue
        swapped = rest.also(other)
        if (
            len(swapped.deviations) == len(model.deviations)
            and witness.distance(swapped, most) <= most
        ):
            found[other.alternative] = other
    return list(found.values())


def best_of_its_rivals(witness: Witness, model: Model, deviation: Deviation) -> list[Deviation]:
    """Those that do best on all the evidence, the likeliest first."""
    options = [deviation, *rivals(witness, model, deviation)]
    if len(options) == 1:
        return options
    rest, distances = model.without(deviation), dict[Deviation, float]()
    for each in options:
        distances[each] = witness.whole_distance(
            rest.also(each), min(distances.values(), default=math.inf) + 1e-6
        )
    best = [each for each in options if distances[each] <= min(distances.values()) + 1e-6]
    seen_in = {each.clause for each in witness.comparisons}
    best.sort(
        key=lambda each: (
            not is_short(each.value),
            not each.is_choice,
            seen_in.isdisjoint(each.alternative.clauses),
        )
    )
    if best[0] != deviation and len(witness.residue(rest.also(best[0]))) > len(
        witness.residue(model)
    ):
        return [deviation]
    return best
