"""The taped cases, put to Python code that has a generator of its own, by lending it their draws.

A port may take its draws in any order. So it is held to the cases only once it has been seen to
follow the loan, and then it passes if it gives the reference's answers under any one reading.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.functions.cases import Case, wrong_fields
from rlref.conformance.evidence.functions.exact import (
    PATIENCE,
    Answered,
    ExactComparison,
    as_example,
    recorded,
)
from rlref.conformance.evidence.functions.vectors import SWEPT, stored_vectors
from rlref.conformance.evidence.own_generator.lent_cases import (
    PLAIN,
    LentCase,
    lent_cases,
    long_cases,
    plain_cases,
    uses_in,
    with_only_noise,
)
from rlref.conformance.evidence.own_generator.readings import (
    GYMNASIUM_STARTS,
    NORMAL,
    UP_FRONT,
    Reading,
    counts,
    readings,
)
from rlref.conformance.evidence.own_generator.roles import Role
from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.operation import Operation, Record
from rlref.conformance.targets.functions.port import Answer, Refusal
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.watching.watch import Loan

MATCHES_NEEDED, EARLY_TRIES = 2, 5
HOPELESS = -30  # a loss of this many temperatures may be rejected without a draw
Outcome = tuple[LentCase, Answer]


def is_near(name: str, actual: Any, expected: Any) -> bool:
    if np.shape(actual) != np.shape(expected) or name in ("actions", "totals"):
        return bool(actual == expected)
    return bool(np.linalg.norm(np.subtract(actual, expected)) < 0.2 * np.linalg.norm(expected))


@dataclass(frozen=True)
class Lender:
    port: Supervisor
    operation: Operation
    taken: dict[int, Sequence[float]] = field(default_factory=dict)  # by the id of a plain case

    def took_its_share(self, lent: LentCase, reading: Reading, answer: Values) -> bool:
        """Whether the port took as many draws as the run that it reports would need."""
        uses = lent.uses
        if "totals" in answer:
            if not np.abs(answer["totals"]).sum() < 10 * len(uses):
                return False
            uses = uses_in(self.operation, lent.case, answer)
        return bool(answer["taken"] == counts(reading.loan(uses, [0.5] * len(uses))))

    def is_ruled_out(self, lent: LentCase, reading: Reading) -> bool:
        """A search takes as many draws whatever it is lent, but for those of acceptance."""
        roles = [use.role for use in lent.uses]
        if id(lent) not in self.taken or Role.ACTION in roles:
            return False
        due = counts(reading.loan(lent.uses, lent.draws))
        leeway = roles.count(Role.ACCEPTANCE) if reading.is_lazy else 0
        return bool(np.abs(np.subtract(due, self.taken[id(lent)])).max() > leeway)

    def matches(self, lent: LentCase, reading: Reading) -> bool:
        """Whether the port's answer goes with the loan, rightly or nearly so."""
        if self.is_ruled_out(lent, reading):
            return False
        answer = self.port.try_out(self.operation, lent.request(reading))
        if not isinstance(answer, dict):
            return False
        self.taken[id(lent)] = answer["taken"]
        if not self.took_its_share(lent, reading, answer):
            return False
        fields, expected = PLAIN[self.operation.name].fields, lent.case.expected
        return any(is_near(name, answer[name], expected[name].value) for name in fields)

    def followed_in(self, reading: Reading) -> list[LentCase]:
        """Plain cases which show that the port follows the loan under this reading, if it does."""
        matched = []
        for tried, lent in enumerate(plain_cases(self.operation, self.port.precision), 1):
            if self.matches(lent, reading):
                matched.append(lent)
            if len(matched) == MATCHES_NEEDED:
                return matched
            if tried == EARLY_TRIES and not matched:
                break
        return []

    def is_right(self, lent: LentCase, reading: Reading) -> bool:
        answer = self.port.try_out(self.operation, lent.request(reading))
        return answer is not None and not wrong_fields(lent.case, answer)

    def outcomes(self, cases: list[LentCase], reading: Reading) -> list[Outcome]:
        requests = [lent.request(reading) for lent in cases]
        answers = self.port.ask(self.operation, requests, patience=PATIENCE)
        return list(zip(cases, answers, strict=False))

    def best_outcomes(
        self, cases: list[LentCase], readings: list[Reading], matched: list[LentCase]
    ) -> tuple[Reading, list[Outcome]]:
        """The plain cases may not tell the first of these readings from the port's true one."""
        reading, best = readings[0], self.outcomes(cases, readings[0])
        shortest = sorted(failures(best), key=lambda lent: len(lent.uses))[:8]
        for other in distinct(readings, matched + shortest)[1:]:
            if not failures(best):
                break
            is_likely = all(self.matches(lent, other) for lent in matched)
            if is_likely and any(self.is_right(lent, other) for lent in shortest):
                outcomes = self.outcomes(cases, other)
                if len(failures(outcomes)) < len(failures(best)):
                    reading, best = other, outcomes
        return reading, best

    def may_have_skipped_a_draw(self, lent: LentCase, reading: Reading, answer: Answer) -> bool:
        """Leaving out a draw that cannot matter puts those after it out of step."""
        if isinstance(answer, Refusal):
            return False
        due = counts(reading.loan(lent.uses, lent.draws))
        skipped = np.abs(np.subtract(due, answer["taken"])).sum()
        idle = self.operation.idle_draws(Record(**lent.case.request))
        return bool(0 < skipped <= idle + sum(use.gain < HOPELESS for use in lent.uses))

    def may_have_shuffled(self, wrong: list[LentCase], reading: Reading) -> bool:
        """A search that draws for a whole run at once may share out its starts in any order.

        Its result can then go with the noise, and so seem to follow the loan, and yet be right.
        """
        roles = {use.role for use in wrong[0].uses}
        is_search_on_cartpole = Role.START in roles and not roles.isdisjoint((Role.NOISE, *NORMAL))
        if not is_search_on_cartpole or reading.order not in UP_FRONT:
            return False
        if reading.starts in GYMNASIUM_STARTS:
            return False
        either = reading, reading._replace(mirrored=None)
        again = (with_only_noise(self.operation, lent, self.port.precision) for lent in wrong)
        return all(any(self.is_right(lent, each) for each in either) for lent in again if lent)

    def telling(self, outcomes: list[Outcome], reading: Reading) -> list[Outcome]:
        """Those that are right, and those that no way of drawing excuses."""
        wrong = [lent for lent in failures(outcomes) if lent.uses]
        if wrong and self.may_have_shuffled(wrong, reading):
            return [(lent, answer) for lent, answer in outcomes if lent not in wrong]
        return [
            (lent, answer)
            for lent, answer in outcomes
            if not (
                wrong_fields(lent.case, answer)
                and self.may_have_skipped_a_draw(lent, reading, answer)
            )
        ]


def failures(outcomes: list[Outcome]) -> list[LentCase]:
    return [lent for lent, answer in outcomes if wrong_fields(lent.case, answer)]


def distinct(candidates: Iterable[Reading], cases: Sequence[LentCase]) -> list[Reading]:
    """One of each group of readings that lend the same in all these cases."""
    found: dict[tuple[Any, ...], Reading] = {}
    for reading in candidates:
        found.setdefault(tuple(reading.loan(c.uses, c.draws) for c in cases), reading)
    return list(found.values())


def warm_up(port: Supervisor, operation: Operation, seed: int) -> None:
    """Code that compiles itself on its first call must see the real samplers when it does."""
    first = stored_vectors(operation, port.precision)[0]
    port.ask(operation, [first.request | {"draws": None}], seed=seed)


def first_look(port: Supervisor, operation: Operation) -> Values | None:
    """What the port does when it is lent some of everything, if it can be watched at all."""
    lent = plain_cases(operation, port.precision)[0]
    reading = next(readings(set(), takes_normals=True, takes_starts=True))
    answer = port.try_out(operation, lent.request(reading))
    return answer if isinstance(answer, dict) else None


def is_taped(port: Supervisor, operation: Operation) -> bool:
    """Whether a function that takes `rng` draws only as a tape can serve. Else it is its own."""
    case = max(stored_vectors(operation, port.precision)[-SWEPT:], key=draws_in)
    answer = port.try_out(operation, case.request | {"draws": Loan(case.request["draws"])})
    return not isinstance(answer, dict) or bool(answer["is_taped"])


def draws_in(case: Case) -> int:
    return len(case.request["draws"])


@dataclass(eq=False)
class LentComparison(ExactComparison):
    def example(self) -> Example:
        case, answer = min(self.wrong, key=self.length)
        example = as_example(self.subject, case, answer, self.clause)
        example.inputs["lent"] = "these draws stood in for the port's own generator"
        return example

    @cached_property
    def quickest_first(self) -> list[Answered]:
        """Once an episode's length differs, a suspect's one tape and the port's loan part ways."""
        return [each for each in super().quickest_first if "totals" not in wrong_fields(*each)]

    def hint(self) -> Cause | None:
        return self.small_errors()


def lent_comparisons(
    port: Supervisor, operation: Operation, seed: int, effort: int
) -> tuple[list[Comparison], bool]:
    """The comparisons, if the port follows a loan, and whether it could be held to every case."""
    seen = first_look(port, operation)
    if seen is None or not any(seen["taken"]):
        return [], False
    lender, plain = Lender(port, operation), plain_cases(operation, port.precision)
    _, normals_taken, starts_taken = seen["taken"]
    possible = list(readings({use.role for use in plain[0].uses}, normals_taken, starts_taken))
    for reading in distinct(possible, plain[:EARLY_TRIES]):
        if matched := lender.followed_in(reading):
            break
    else:
        return [], False

    free, ordered = long_cases(operation, port.precision)
    cases = lent_cases(operation, port.precision, seed, effort) + free
    candidates = [reading, *possible]
    # The first that needs a start's draws in order is a short run, which shows the port's order.
    for order in itertools.permutations(range(4)) if ordered else ():
        if lender.is_right(ordered[0], reading._replace(components=order)):
            cases += ordered
            candidates = [each._replace(components=order) for each in candidates]
            break
    reading, outcomes = lender.best_outcomes(cases, candidates, matched)
    telling = [(lent.case, answer) for lent, answer in lender.telling(outcomes, reading)]
    comparisons = recorded(LentComparison, port, operation, seed, telling)
    return list(comparisons.values()), len(telling) == len(cases)
