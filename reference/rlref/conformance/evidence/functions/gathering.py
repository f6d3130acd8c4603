"""What is asked of a port's functions, which depends on where each takes its draws from."""

from dataclasses import dataclass, field

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.evidence import Evidence, Options
from rlref.conformance.evidence.functions.exact import exact_comparisons
from rlref.conformance.evidence.functions.long_runs import sendable_long_runs
from rlref.conformance.evidence.own_generator.counting import COUNTED, counted_comparisons
from rlref.conformance.evidence.own_generator.implied import (
    IMPLICATIONS,
    extreme_comparisons,
    implied_comparisons,
)
from rlref.conformance.evidence.own_generator.lending import is_taped, lent_comparisons, warm_up
from rlref.conformance.evidence.own_generator.lent_cases import PLAIN
from rlref.conformance.evidence.own_generator.samples import STAND_INS
from rlref.conformance.evidence.own_generator.sampling import SAMPLINGS, sampled_comparison
from rlref.conformance.evidence.own_generator.scripted import SCRIPTS, scripted_comparisons
from rlref.conformance.evidence.records import Unjudged
from rlref.conformance.subjects import OPERATIONS
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.targets.functions.supervisor import Supervisor

BROKE = "the port broke before it had answered everything"
DRAWS_UNSEEN = (
    "the draws of the port's own generator could not be followed, so only what its answers imply,"
    " and their distribution, were checked; take the draws from the tape to have this judged"
)
SAMPLE_FAILED = "with the port's own generator this rests on a sample, which failed"
ALREADY_WRONG = "a run that has already failed is not sampled"
NO_LOOPING = "the longest run was not tried, as the port does not loop over its draws"
# Watched steps show all of these runs. They leave a search's noise unseen.
SHOWN_BY_STEPS = ("evaluate_policy", "reinforce_cartpole")


def pairs_of(operation: Operation, may_be_own: bool) -> set[tuple[str, str]]:
    sampled = [each.clause for each in (*SAMPLINGS, *STAND_INS) if each.operation == operation.name]
    return {(clause, operation.name) for clause in (*operation.clauses, *sampled * may_be_own)}


@dataclass
class OperationCheck:
    """The questioning of one operation."""

    port: Supervisor
    operation: Operation
    options: Options
    evidence: Evidence
    has_tape: bool
    has_own_generator: bool
    follows_loans: bool = False
    comparisons: list[Comparison] = field(default_factory=list)

    def wants(self, clause: str) -> bool:
        return self.options.selection.includes(clause, self.operation.name)

    def leave_unjudged(self, clauses: list[str], reason: str, undecided: bool = False) -> None:
        for clause in filter(self.wants, clauses):
            is_asked_for = clause in self.options.selection.words
            unjudged = Unjudged(clause, self.operation.name, reason, undecided or is_asked_for)
            self.evidence.unjudged.append(unjudged)

    def conduct(self) -> None:
        wants_its_clauses = any(map(self.wants, self.operation.clauses))
        if wants_its_clauses and self.has_tape:
            self.keep(self.taped_comparisons() + self.stepped_comparisons())
        elif wants_its_clauses:
            self.question_without_a_tape()
        if self.has_own_generator and not self.is_settled:
            self.sample(for_its_clauses=wants_its_clauses)

        pairs = pairs_of(self.operation, self.has_own_generator)
        clauses = sorted(clause for clause, _ in pairs)
        if self.operation.name in self.port.broken:
            self.leave_unjudged(clauses, BROKE, undecided=True)
        elif self.is_settled:
            self.leave_unjudged(clauses, ALREADY_WRONG, undecided=True)

    def keep(self, comparisons: list[Comparison]) -> None:
        self.comparisons += comparisons
        self.evidence.comparisons += [
            comparison for comparison in comparisons if self.wants(comparison.clause)
        ]

    @property
    def is_settled(self) -> bool:
        """A run on CartPole that is known to be wrong is left alone: its episodes may never end."""
        is_untaped_run = self.operation.name in SCRIPTS and not self.has_tape
        return is_untaped_run and any(comparison.failed for comparison in self.comparisons)

    def taped_comparisons(self) -> list[Comparison]:
        long_runs, are_all = sendable_long_runs(self.port, self.operation)
        if not are_all:
            self.evidence.notes.append(f"{self.operation.name}: {NO_LOOPING}")
        seed, effort = self.options.seed, self.options.effort
        return exact_comparisons(self.port, self.operation, long_runs, seed, effort)

    def stepped_comparisons(self) -> list[Comparison]:
        if not self.port.can_be_watched or self.operation.name not in SCRIPTS:
            return []
        return scripted_comparisons(self.port, self.operation, self.options.seed)

    def question_without_a_tape(self) -> None:
        port, operation, name = self.port, self.operation, self.operation.name
        seed, effort = self.options.seed, self.options.effort
        stepped: list[Comparison] = []
        if port.can_be_watched and name in PLAIN:
            warm_up(port, operation, seed)
            lent, self.follows_loans = lent_comparisons(port, operation, seed, effort)
            stepped = self.stepped_comparisons()
            self.keep(lent + stepped)
        if port.can_be_watched and name in SCRIPTS and not self.follows_loans:
            self.keep(extreme_comparisons(port, operation))
            self.keep(counted_comparisons(port, operation) if name in COUNTED else [])
        if name in IMPLICATIONS and not self.is_settled:
            self.keep(implied_comparisons(port, operation, seed, effort))

        is_implied = name in IMPLICATIONS and IMPLICATIONS[name].are_complete
        is_stepped = stepped and name in SHOWN_BY_STEPS
        if not (self.follows_loans or is_implied or is_stepped or name in port.broken):
            self.leave_unjudged(list(operation.clauses), DRAWS_UNSEEN)

    def sample(self, for_its_clauses: bool) -> None:
        """Where samples stand in for a tape, choosing the operation's clauses chooses them too."""
        seed, effort = self.options.seed, self.options.effort
        stands_in = not (self.has_tape or self.follows_loans)
        for index, sampling in enumerate((*SAMPLINGS, *STAND_INS * stands_in)):
            is_chosen = self.wants(sampling.clause) or (stands_in and for_its_clauses)
            if sampling.operation != self.operation.name or not is_chosen:
                continue
            self.options.progress(f"sampling {sampling.operation}")
            if comparison := sampled_comparison(
                self.port, sampling, index, seed, effort, stands_in
            ):
                self.evidence.comparisons.append(comparison)
                if comparison.failed and stands_in:
                    self.leave_unjudged(list(self.operation.clauses), SAMPLE_FAILED, undecided=True)


def question(port: Supervisor, options: Options) -> Evidence:
    exact, own = port.declaration.exact, set(port.declaration.own)
    operations = [operation for name, operation in OPERATIONS.items() if name in exact | own]
    left_out = [name for name in OPERATIONS if name not in exact | own]
    evidence = Evidence(port.precision.name, set(), left_out, breakages=port.breakages)

    taped = set(exact)
    for operation in operations:
        pairs = pairs_of(operation, may_be_own=True)
        is_chosen = any(options.selection.includes(*pair) for pair in pairs)
        may_draw_otherwise = port.can_be_watched and operation.random and operation.name not in own
        if is_chosen and may_draw_otherwise and not is_taped(port, operation):
            taped.remove(operation.name)
            own.add(operation.name)
        evidence.offered |= pairs_of(operation, operation.name in own)
    options.selection.require_offered(evidence.offered, port.other_names)

    for operation in operations:
        name = operation.name
        if any(options.selection.includes(*pair) for pair in pairs_of(operation, name in own)):
            options.progress(name)
            OperationCheck(port, operation, options, evidence, name in taped, name in own).conduct()
    return evidence
