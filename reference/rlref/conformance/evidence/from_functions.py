"""What is asked of a port's functions, which depends on where each takes its draws from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.evidence import Evidence, Options
from rlref.conformance.evidence.from_environments import stateful_evidence
from rlref.conformance.evidence.functions.answers import exact_answers
from rlref.conformance.evidence.functions.context import Context
from rlref.conformance.evidence.functions.long_runs import sendable_long_runs
from rlref.conformance.evidence.functions.meeting import (
    ask_for_its_digits,
    at_its_own_precision,
    with_its_fixed_parameters,
)
from rlref.conformance.evidence.functions.precisions import ONE_PRECISION, precision_comparisons
from rlref.conformance.evidence.own_generator.counting import counted_comparisons
from rlref.conformance.evidence.own_generator.implied import extreme_comparisons, implied_answers
from rlref.conformance.evidence.own_generator.lending import is_taped, lent_answers, warm_up
from rlref.conformance.evidence.own_generator.narrowing import askable
from rlref.conformance.evidence.own_generator.sampling import sample_comparison, sample_witness
from rlref.conformance.evidence.own_generator.scripted import scripted_comparisons
from rlref.conformance.evidence.own_generator.streams import StreamAnswers
from rlref.conformance.evidence.records import Narrowing, Unjudged
from rlref.conformance.evidence.witness import Witness
from rlref.conformance.subjects.accepted import model_for
from rlref.conformance.subjects.shared.fields import spell
from rlref.conformance.subjects.shared.operation import Operation
from rlref.conformance.subjects.shared.oracle import Oracle
from rlref.conformance.subjects.shared.own_generator import OwnGenerator
from rlref.conformance.subjects.shared.precision import FLOAT32
from rlref.conformance.subjects.shared.stages import REFERENCE, Model
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.subjects.usage import GYM
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.conformance.targets.functions.wire import ENV_STEP

BROKE = "the port broke before it had answered everything"
DRAWS_UNSEEN = (
    "the draws of the port's own generator could not be followed, so only what its answers imply,"
    " and their distribution, were checked; take the draws from the tape to have this judged"
)
SAMPLE_FAILED = "with the port's own generator this rests on a sample, which failed"
ALREADY_WRONG = "a run that has already failed is not sampled"
NO_CASES = "under the accepted deviations no check of it can be made"
TOO_NARROW = "the port does not support the requests that would show it"
NO_LOOPING = "the longest run was not tried, as the port does not loop over its draws"


def own_generator(operation: Operation, model: Model) -> OwnGenerator:
    declared = operation.own_generator
    return model.part(declared).sound_for(model) if declared else OwnGenerator(samples=())


def pairs_of(operation: Operation, may_be_own: bool) -> set[tuple[str, str]]:
    """Each (clause, operation) that it can be judged on."""
    clauses = list(operation.clauses)
    if may_be_own:
        own = own_generator(operation, REFERENCE)
        clauses += [sampling.clause for sampling in (*own.samples, *own.stand_ins)]
    return {(clause, operation.name) for clause in clauses}


@dataclass
class OperationCheck:
    """All that is asked of one operation."""

    context: Context
    options: Options
    evidence: Evidence
    has_tape: bool
    has_own_generator: bool
    follows_loans: bool = False
    comparisons: list[Comparison] = field(default_factory=list)

    @property
    def operation(self) -> Operation:
        return self.context.operation

    @cached_property
    def own(self) -> OwnGenerator:
        return askable(own_generator(self.operation, self.context.oracle.model), self.operation)

    @property
    def is_broken(self) -> bool:
        return self.operation.name in self.context.port.broken

    @property
    def is_settled(self) -> bool:
        """A run on CartPole that is known to be wrong is left alone: its episodes may never end."""
        is_untaped_run = not self.has_tape and self.own.scripts is not None
        return is_untaped_run and any(comparison.failed for comparison in self.comparisons)

    def wants(self, clause: str) -> bool:
        return self.options.selection.includes(clause, self.operation.name)

    def keep(self, comparisons: Sequence[Comparison]) -> None:
        self.comparisons += comparisons
        self.evidence.comparisons += [each for each in comparisons if self.wants(each.clause)]

    def hear(self, witness: Witness) -> None:
        self.keep(witness.comparisons)
        self.evidence.witnesses.append(witness)

    def leave_unjudged(self, clauses: Iterable[str], reason: str, undecided: bool = False) -> None:
        for clause in filter(self.wants, clauses):
            is_asked_for = clause in self.options.selection.words
            unjudged = Unjudged(clause, self.operation.name, reason, undecided or is_asked_for)
            self.evidence.unjudged.append(unjudged)

    @property
    def unsupported(self) -> int:
        return self.context.port.unsupported[self.operation.name]

    def run(self) -> None:
        self.context.port.unsupported[self.operation.name] = 0  # less the first questions
        wants_its_clauses = any(map(self.wants, self.operation.clauses))
        if wants_its_clauses and self.has_tape:
            self.ask_with_a_tape()
        elif wants_its_clauses:
            self.ask_without_a_tape()
        if self.has_own_generator and not self.is_settled:
            self.sample(for_its_clauses=wants_its_clauses)

        if not self.has_tape and self.own.lending and self.context.port.can_be_watched:
            self.lend_plain_streams()

        pairs = pairs_of(self.operation, self.has_own_generator)
        clauses = sorted(clause for clause, _ in pairs)
        if self.is_broken:
            self.leave_unjudged(clauses, BROKE, undecided=True)
        elif self.is_settled:
            self.leave_unjudged(clauses, ALREADY_WRONG, undecided=True)
        unshown = sorted(set(clauses) - {each.clause for each in self.reported})
        if (self.operation.fixed or self.unsupported) and not self.is_broken:
            self.leave_unjudged(unshown, TOO_NARROW)
            self.note_its_narrowness()
        elif self.context.oracle.model.deviations:
            self.leave_unjudged(unshown, NO_CASES)

    @property
    def reported(self) -> list[Comparison]:
        return [each for each in self.evidence.comparisons if each.operation == self.operation.name]

    def note_its_narrowness(self) -> None:
        fixed = {name: spell(value) for name, value in self.operation.fixed.items()}
        answered = max((each.cases for each in self.reported), default=0)
        narrowing = Narrowing(self.operation.name, fixed, self.unsupported, answered)
        self.evidence.narrowed.append(narrowing)

    def lend_plain_streams(self) -> None:
        if any(each.failed for each in self.reported):
            self.evidence.witnesses.append(StreamAnswers(self.context, self.reported))

    def ask_with_a_tape(self) -> None:
        long_runs, are_all = sendable_long_runs(self.context)
        if not are_all:
            self.evidence.notes.append(f"{self.operation.name}: {NO_LOOPING}")
        self.hear(exact_answers(self.context, long_runs))
        self.watch_its_steps()

    def watch_its_steps(self) -> bool:
        """Says whether they showed the whole of the run."""
        if not self.context.port.can_be_watched or (scripts := self.own.scripts) is None:
            return False
        stepped = scripted_comparisons(self.context, scripts)
        self.keep(stepped)
        return bool(stepped) and scripts.are_complete

    def ask_without_a_tape(self) -> None:
        context, own, can_be_watched = self.context, self.own, self.context.port.can_be_watched
        if can_be_watched and own.lending:
            warm_up(context)
            lent, self.follows_loans = lent_answers(context, own.lending)
            if lent:
                self.hear(lent)
        is_shown = self.watch_its_steps() or self.follows_loans
        if can_be_watched and not self.follows_loans:
            if own.implications:
                self.keep(extreme_comparisons(context, own.implications))
            if own.miscounts:
                self.keep(counted_comparisons(context, own.miscounts))
        if own.implications:
            is_shown = is_shown or own.implications.are_complete
            if not self.is_settled:
                self.hear(implied_answers(context, own.implications))
        if not is_shown and not self.is_broken:
            self.leave_unjudged(self.operation.clauses, DRAWS_UNSEEN)

    def sample(self, for_its_clauses: bool) -> None:
        """Where samples stand in for a tape, choosing the operation's clauses chooses them too."""
        stands_in = not (self.has_tape or self.follows_loans)
        samplings = [*self.own.samples, *self.own.stand_ins] if stands_in else self.own.samples
        for index, sampling in enumerate(samplings):
            if not (self.wants(sampling.clause) or (stands_in and for_its_clauses)):
                continue
            if self.options.selection.skips(sampling.clause, self.operation.name):
                continue
            self.options.progress(f"sampling {self.operation.name}")
            declined_before = self.unsupported
            comparison = sample_comparison(self.context, sampling, index, stands_in)
            if stands_in and self.unsupported > declined_before:
                self.leave_unjudged(self.operation.clauses, TOO_NARROW)
            if comparison:
                self.evidence.comparisons.append(comparison)
                if witness := sample_witness(self.context, sampling, comparison):
                    self.evidence.witnesses.append(witness)
                if comparison.failed and stands_in:
                    self.leave_unjudged(self.operation.clauses, SAMPLE_FAILED, undecided=True)


def function_evidence(port: Supervisor, options: Options) -> Evidence:
    taped, own = set(port.declaration.exact), set(port.declaration.own)
    offered = [operation for name, operation in OPERATIONS.items() if name in taped | own]
    left_out = [name for name in OPERATIONS if name not in taped | own]
    evidence = Evidence(port.precision.name, set(), left_out, breakages=port.breakages)
    evidence.notes += port.introduction.notes

    def is_chosen(operation: Operation, may_be_own: bool) -> bool:
        pairs = pairs_of(operation, may_be_own)
        return any(options.selection.includes(*pair) for pair in pairs)

    def met(operation: Operation) -> Context:
        oracle = Oracle(model_for(options.accepted, operation.name), port.precision)
        context = Context(port, operation, oracle, options.seed, options.effort)
        has_tape = operation.name in taped
        return at_its_own_precision(with_its_fixed_parameters(context, has_tape), has_tape)

    contexts = []
    for operation in offered:
        name = operation.name
        may_draw_otherwise = port.can_be_watched and operation.random and name not in own
        if is_chosen(operation, may_draw_otherwise or name in own):
            contexts.append(met(operation))
            if may_draw_otherwise and not is_taped(contexts[-1]):
                taped.remove(name)
                own.add(name)
        elif ONE_PRECISION in options.selection.names:
            ask_for_its_digits(met(operation), name in taped)
        evidence.offered |= pairs_of(operation, name in own)
    if port.shows_precisions:
        evidence.offered |= {(ONE_PRECISION, each.name) for each in offered}
    if port.declaration.is_stateful:
        evidence.add(stateful_evidence(port, options))
    options.selection.require_offered(evidence.offered, port.introduction.other_names)

    for context in contexts:
        name = context.operation.name
        if is_chosen(context.operation, name in own):
            options.progress(name)
            OperationCheck(context, options, evidence, name in taped, name in own).run()
    if port.shows_precisions:
        comparisons = precision_comparisons(port.precisions())
        evidence.comparisons += (
            each for each in comparisons if options.selection.includes(each.clause, each.operation)
        )
    note_the_precisions(evidence, contexts, port)
    return evidence


def note_the_precisions(evidence: Evidence, contexts: Sequence[Context], port: Supervisor) -> None:
    judged_at = {each.operation.name: each.oracle.precision for each in contexts}
    if any(each.operation == GYM for each in evidence.comparisons):
        judged_at[ENV_STEP] = FLOAT32
    lower = [name for name, precision in judged_at.items() if precision is not port.precision]
    if lower and len(lower) == len(judged_at):
        evidence.precision = FLOAT32.name
    if lower and (port.shows_precisions or len(lower) < len(judged_at)):
        because = ", like their results" * port.shows_precisions
        evidence.notes.append(f"judged at float32 accuracy{because}: {', '.join(lower)}")
