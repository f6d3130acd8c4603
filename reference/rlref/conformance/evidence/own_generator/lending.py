"""The taped cases, put to Python code that has a generator of its own, by lending it their draws.

A port may take its draws in any order. So it is held to the cases only once it has been seen to
follow the loan, and then it passes if it gives the reference's answers under any one reading.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlref.conformance.evidence.functions.answers import Answers
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.exact import PATIENCE, ExactComparison
from rlref.conformance.evidence.functions.long_runs import long_runs
from rlref.conformance.evidence.functions.vectors import SWEPT, reference_vectors
from rlref.conformance.evidence.own_generator.excuses import (
    may_have_shuffled,
    may_have_skipped_a_draw,
)
from rlref.conformance.evidence.own_generator.lent_cases import (
    LentCase,
    LentCases,
    lent_cases,
)
from rlref.conformance.evidence.own_generator.readings import Reading, counts, readings
from rlref.conformance.evidence.records import Cause, Example
from rlref.conformance.subjects.shared.cases import (
    Answer,
    Case,
    Expectation,
    wrong_fields,
)
from rlref.conformance.subjects.shared.draws import Role
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.own_generator import Lending
from rlref.conformance.targets.watching.watch import Loan

MATCHES_NEEDED, EARLY_TRIES = 2, 5
LentAnswer = tuple[LentCase, Answer]


def is_near(actual: Any, expected: Expectation) -> bool:
    if np.shape(actual) != np.shape(expected.value) or expected.tolerance == 0:
        return bool(actual == expected.value)
    distance = np.linalg.norm(np.subtract(actual, expected.value))
    return bool(distance < 0.2 * np.linalg.norm(expected.value))


@dataclass(frozen=True)
class Lender:
    context: Context
    cases: LentCases
    taken: dict[int, Sequence[float]] = field(default_factory=dict)  # by the id of a plain case

    def possible_readings(self) -> list[Reading]:
        """Lend some of everything, and see which lists the port takes from, if it takes any."""
        if not self.cases.plain:
            return []
        first = self.cases.plain[0]
        of_everything = next(readings(set(), takes_normals=True, takes_starts=True))
        answer = self.context.try_out(first.request(of_everything))
        if not isinstance(answer, dict) or not any(answer["taken"]):
            return []
        _, normals_taken, starts_taken = answer["taken"]
        return list(readings({use.role for use in first.uses}, normals_taken, starts_taken))

    def took_its_share(self, lent: LentCase, reading: Reading, answer: Values) -> bool:
        """Whether the port took as many draws as the run that it reports would need."""
        uses = lent.uses
        if "totals" in answer:
            if not np.abs(answer["totals"]).sum() < 10 * len(uses):
                return False
            uses = self.cases.uses_in(lent.case, answer)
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
        answer = self.context.try_out(lent.request(reading))
        if not isinstance(answer, dict):
            return False
        self.taken[id(lent)] = answer["taken"]
        if not self.took_its_share(lent, reading, answer):
            return False
        fields, expected = self.cases.lending.plain_fields, lent.case.expected
        return any(is_near(answer[name], expected[name]) for name in fields)

    def followed_in(self, reading: Reading) -> list[LentCase]:
        """Plain cases which show that the port follows the loan under this reading, if it does."""
        matched = []
        for tried, lent in enumerate(self.cases.plain, 1):
            if self.matches(lent, reading):
                matched.append(lent)
            if len(matched) == MATCHES_NEEDED:
                return matched
            if tried == EARLY_TRIES and not matched:
                break
        return []

    def is_right(self, lent: LentCase, reading: Reading) -> bool:
        answer = self.context.try_out(lent.request(reading))
        return answer is not None and not wrong_fields(lent.case, answer)

    def outcomes(self, cases: list[LentCase], reading: Reading) -> list[LentAnswer]:
        requests = [lent.request(reading) for lent in cases]
        answers = self.context.ask(requests, patience=PATIENCE)
        return list(zip(cases, answers, strict=False))

    def best_outcomes(
        self, cases: list[LentCase], readings: list[Reading], matched: list[LentCase]
    ) -> tuple[Reading, list[LentAnswer]]:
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

    def telling(self, outcomes: list[LentAnswer], reading: Reading) -> list[LentAnswer]:
        """Those that are right, and those that no way of drawing excuses."""
        wrong = [lent for lent in failures(outcomes) if lent.uses]
        if wrong and may_have_shuffled(self.cases, wrong, reading, self.is_right):
            return [(lent, answer) for lent, answer in outcomes if lent not in wrong]
        return [
            (lent, answer)
            for lent, answer in outcomes
            if not (
                wrong_fields(lent.case, answer)
                and may_have_skipped_a_draw(self.cases.lending, lent, reading, answer)
            )
        ]


def failures(outcomes: list[LentAnswer]) -> list[LentCase]:
    return [lent for lent, answer in outcomes if wrong_fields(lent.case, answer)]


def distinct(candidates: Iterable[Reading], cases: Sequence[LentCase]) -> list[Reading]:
    """One of each group of readings that lend the same in all these cases."""
    found: dict[tuple[Any, ...], Reading] = {}
    for reading in candidates:
        found.setdefault(tuple(reading.loan(c.uses, c.draws) for c in cases), reading)
    return list(found.values())


def warm_up(context: Context) -> None:
    """Code that compiles itself on its first call must see the real samplers when it does."""
    first = [case.request | {"draws": None} for case in reference_vectors(context)[:1]]
    context.ask(first, seed=context.seed)


def is_taped(context: Context) -> bool:
    """Whether a function that takes `rng` draws only as a tape can serve. Else it is its own."""
    cases = reference_vectors(context)[-SWEPT:] or long_runs(context.operation, context.oracle)[:1]
    if not cases:
        return True
    case = max(cases, key=draws_in)
    answer = context.try_out(case.request | {"draws": Loan(case.request["draws"])})
    return not isinstance(answer, dict) or bool(answer["is_taped"])


def draws_in(case: Case) -> int:
    return len(case.request["draws"])


@dataclass(eq=False)
class LentComparison(ExactComparison):
    def example(self) -> Example:
        return self.shown(
            *min(self.wrong, key=lambda each: (self.oddness(each), self.length(each)))
        )

    def shown(self, case: Case, answer: Answer, name: str | None = None) -> Example:
        example = super().shown(case, answer, name)
        example.inputs["lent"] = "these draws stood in for the port's own generator"
        return example

    def hint(self) -> Cause | None:
        return self.small_errors()


class LentAnswers(Answers):
    has_own_draws = True


def lent_answers(context: Context, lending: Lending) -> tuple[Answers | None, bool]:
    """The answers, if the port follows a loan, and whether it could be held to every case."""
    lender = Lender(context, lent_cases(context.operation, context.oracle, lending))
    plain = lender.cases.plain
    possible = lender.possible_readings()
    for reading in distinct(possible, plain[:EARLY_TRIES]):
        if matched := lender.followed_in(reading):
            break
    else:
        return None, False

    cases = lender.cases.usual(context.seed, context.effort)
    cases += [lent for lent in lender.cases.long if lent.is_order_free]
    ordered = [lent for lent in lender.cases.long if not lent.is_order_free]
    candidates = [reading, *possible]
    # The first that needs a start's draws in order is a short run, which shows the port's order.
    for order in itertools.permutations(range(4)) if ordered else ():
        if lender.is_right(ordered[0], reading._replace(components=order)):
            cases += ordered
            candidates = [each._replace(components=order) for each in candidates]
            break
    reading, outcomes = lender.best_outcomes(cases, candidates, matched)
    telling = [(lent.case, answer) for lent, answer in lender.telling(outcomes, reading)]
    return LentAnswers(context, telling, LentComparison), len(telling) == len(cases)
