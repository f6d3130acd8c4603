"""The samples that are asked of a port's own generator, and what each is held against."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from rlref.conformance.evidence.functions.exact import spelled
from rlref.conformance.evidence.sample_comparison import SampleComparison
from rlref.conformance.faults.fault import Fault, faulty_port
from rlref.conformance.subjects import OPERATIONS
from rlref.conformance.subjects.cartpole.operations import COMPONENTS
from rlref.conformance.subjects.shared.clauses import foundations
from rlref.conformance.subjects.shared.fields import Values
from rlref.conformance.subjects.shared.statistics import (
    Measure,
    distribution,
    likeness,
    share,
    uniform_rows,
)
from rlref.conformance.targets.functions.port import Answer, Refusal
from rlref.conformance.targets.functions.serve import reference_port
from rlref.conformance.targets.functions.supervisor import Supervisor
from rlref.core.arguments import Array
from rlref.core.cartpole import START_RANGE
from rlref.core.softmax import softmax_prob_right
from rlref.theory import length_distribution

Numbers = Sequence[float]
LEANING_LEFT, CAP = (0.75, 0.0), 60
RUNS = "short runs of each algorithm"
FOUR = ("first", "second", "third", "fourth")


@dataclass(frozen=True)
class Sampling:
    """`n` answers to one request, cut into rows of the named columns."""

    name: str
    clause: str
    operation: str
    inputs: tuple[float | Numbers, ...]
    n: int
    columns: tuple[str, ...]
    numbers: Callable[[Values], Numbers]
    exact: Callable[[Array], Iterator[Measure]] | None = None  # else the reference is sampled too
    size: int = 0  # how many numbers an answer holds, if not one row

    def request(self) -> Values:
        names = [field.name for field in OPERATIONS[self.operation].request]
        return dict(zip(names, (*self.inputs, None), strict=True))

    def draw(self, port: Supervisor, seed: int, effort: int) -> Array | None:
        """The rows, unless the port broke."""
        size = self.size or len(self.columns)

        def numbers(answer: Answer) -> Numbers:
            found = () if isinstance(answer, Refusal) else self.numbers(answer)
            return found if len(found) == size else [np.nan] * size

        requests = [self.request()] * (self.n * effort)
        answers = port.ask(OPERATIONS[self.operation], requests, seed=seed)
        if len(answers) < len(requests):
            return None
        return np.reshape([numbers(answer) for answer in answers], (-1, len(self.columns)))


def start_measures(starts: Array, lags: Sequence[int] = (1, 2)) -> Iterator[Measure]:
    return uniform_rows(COMPONENTS, starts / (2 * START_RANGE) + 0.5, lags)


def length_measures(rows: Array) -> Iterator[Measure]:
    lengths, p = rows[:, 0], softmax_prob_right(LEANING_LEFT)
    chances = length_distribution(p, CAP)
    seen = np.searchsorted(np.sort(lengths), np.arange(CAP + 1), side="right") / len(rows)
    yield distribution("lengths", len(rows), float(np.abs(seen - np.cumsum(chances)).max()))
    yield share("impossible lengths", (lengths < 3) | (lengths > CAP), 0)
    yield share("episodes of 3 steps", lengths == 3, chances[3])
    yield share("capped episodes", lengths == CAP, chances[CAP])
    yield share("first actions that are right", rows[:, 1] == 1, p)


def perturbation_measures(rows: Array) -> Iterator[Measure]:
    return uniform_rows(FOUR, rows / 2 + 0.5, [1])


def normal_measures(rows: Array) -> Iterator[Measure]:
    return uniform_rows(FOUR[:2], special.ndtr(rows), [1])


def with_size(theta: Numbers) -> Numbers:
    return *theta, sum(map(abs, theta))


def searched(name: str, inputs: tuple[float, ...], n: int) -> Sampling:
    columns = (*(f"theta[{i}]" for i in range(4)), "the size of theta")
    return Sampling(RUNS, "RAND-3", name, inputs, n, columns, lambda a: with_size(a["theta"]))


def scripted(name: str, inputs: tuple[float | Numbers, ...], *fields: str) -> Sampling:
    """A search over one parameter: its last candidate, and the fields that it ends with."""

    def numbers(answer: Values) -> Numbers:
        return [*np.hstack([answer["candidates"][-1:], *(answer[name] for name in fields)])]

    return Sampling(RUNS, "RAND-3", name, inputs, 600, ("the last candidate", *fields), numbers)


def learned(inputs: tuple[float, ...], n: int = 1000) -> Sampling:
    def numbers(answer: Values) -> Numbers:
        return *answer["p_right"][-1:], sum(answer["totals"])

    columns = "the last p_right", "the total reward"
    return Sampling(RUNS, "RAND-3", "reinforce_corridor", inputs, n, columns, numbers)


SCRIPT, ALL_REJECTED = (3, 1, 4, 4, 2, 6), (1, *[0] * 400)
SEARCH_FIELDS = "best_theta", "best_score", "alpha"
# fmt: off
SAMPLINGS = (
    Sampling("start states", "RAND-1", "cartpole_reset", (), 16000,
             COMPONENTS, lambda a: a["state"], start_measures),
    Sampling("episodes", "RAND-2", "corridor_rollout", (LEANING_LEFT, CAP), 12000,
             FOUR[:2], lambda a: (len(a["actions"]), *a["actions"][:1]), length_measures),
    Sampling("perturbations", "RAND-2", "annealed_search", (4, 400, 2, 0.5, ALL_REJECTED), 40,
             FOUR, lambda a: a["candidates"][4:], perturbation_measures, size=4 * 400),
    Sampling("pairs of normal values", "RAND-2", "standard_normal", (), 12000,
             FOUR[:2], lambda a: (a["z"],), normal_measures, size=1),
    learned((4, 2**-6, 0, 0.25, 24)),
    learned((4, 2**-5, 0.25, 0.75, 12)),
    Sampling(RUNS, "RAND-3", "evaluate_policy", ((0.5, 0, 0, -0.25), 2), 1000,
             ("the score",), lambda a: (a["score"],)),
    scripted("annealed_search", (1, 5, 2, 0.5, SCRIPT), *SEARCH_FIELDS),
    searched("simulated_annealing", (5, 1, 2, 0.25), 500),
    scripted("metropolis_search", (1, 5, 2, 0.5, 4, 0.75, SCRIPT), *SEARCH_FIELDS),
    searched("metropolis_annealing", (3, 1, 2, 0.5, 16, 0.5), 250),
    scripted("cross_entropy_search", (1, 2, 3, 2, 2, 1, 2, SCRIPT), "mean", "deviation"),
    searched("cross_entropy_method", (1, 3, 1, 2, 1, 2), 250),
    Sampling(RUNS, "RAND-3", "reinforce_cartpole", (2, 2**-5, 0.25, 0.875), 250,
             ("the total reward", "theta[6]", "theta[7]"),
             lambda a: (sum(a["totals"]), *a["theta"][6:])),
)
# fmt: on


@lru_cache(maxsize=64)
def reference_rows(sampling: Sampling, seed: int, effort: int) -> Array:
    rows = sampling.draw(Supervisor(reference_port()), seed, effort)
    assert rows is not None, "the reference does not break"
    return rows


def sampled_comparison(
    port: Supervisor, sampling: Sampling, index: int, seed: int, effort: int, stands_in: bool
) -> SampleComparison | None:
    """`stands_in` says that no exact cases have been tried, which would tell far more."""
    # The port, the reference and a suspect each get a stream of their own for each sample.
    port_seed, reference_seed, suspect_seed = map(
        int, np.random.SeedSequence([seed, index]).generate_state(3)
    )

    def measure(rows: Array) -> list[Measure]:
        if sampling.exact:
            return list(sampling.exact(rows))
        ours = reference_rows(sampling, reference_seed, effort)
        return list(map(likeness, sampling.columns, rows.T, ours.T))

    def redraw(fault: Fault) -> Array:
        rows = sampling.draw(Supervisor(faulty_port(fault)), suspect_seed, effort)
        return np.array([[np.nan]]) if rows is None else rows

    rows = sampling.draw(port, port_seed, effort)
    if rows is None:
        return None
    inputs = {name: spelled(v) for name, v in sampling.request().items() if v is not None}
    suspects = {sampling.clause, "RAND-1"} if sampling.exact else {sampling.clause}
    if stands_in:
        last = OPERATIONS[sampling.operation].clauses[-1]
        suspects |= {clause for clause in foundations(last) if clause[:3] == last[:3]}
    evidence = sampling.name, inputs, rows, measure, sampling.exact is None
    return SampleComparison(
        sampling.clause, sampling.operation, 0, 0, *evidence, redraw, frozenset(suspects)
    )
