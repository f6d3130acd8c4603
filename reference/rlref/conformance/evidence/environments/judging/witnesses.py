"""A trace as witnesses, each for its own stages: of the motion, the endings and the starts."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from types import ModuleType

import numpy as np

from rlref.conformance.evidence.comparison import Comparison
from rlref.conformance.evidence.environments.expectations import Expectations
from rlref.conformance.evidence.environments.judging.comparisons import Judge
from rlref.conformance.evidence.environments.judging.steps import TraceComparison
from rlref.conformance.evidence.environments.trace import SHOWN, STATE, Integers, Mask, Trace
from rlref.conformance.evidence.functions.distance import DIGITS, LEAST_MISS
from rlref.conformance.evidence.records import Example
from rlref.conformance.evidence.samples import Samples
from rlref.conformance.evidence.witness import Part, Witness
from rlref.conformance.subjects.cartpole import episode_stages, motion_stages
from rlref.conformance.subjects.cartpole.lanes import (
    LANE_ALTERNATIVES,
    has_lane_deviations,
    without_lane_deviations,
)
from rlref.conformance.subjects.cartpole.measuring import Steps, measured_endings, measured_motion
from rlref.conformance.subjects.cartpole.model import Physics
from rlref.conformance.subjects.cartpole.starts import sampled_shapes
from rlref.conformance.subjects.shared.stages import Alternative, Deviation, Model, alternatives_in
from rlref.conformance.subjects.usage import GYM
from rlref.core.cartpole import TIME_LIMIT
from rlref.core.notation import Array

FEW = 8  # rows of each kind
MOST_MEASURED = 2000


def evenly(indices: Integers, n: int) -> Integers:
    return indices[:: len(indices) // n + 1]


class Rows(Witness):
    """The cells that answer to some clauses. A search looks at a few rows of each kind."""

    operation = GYM
    clauses: tuple[str, ...]
    stages: ModuleType  # the module that holds them

    def __init__(self, judge: Judge) -> None:
        self.judge, self.trace = judge, judge.trace
        self.own = [each for each in judge.own_steps if each.clause in self.clauses]
        self.comparisons = self.own

    def alternatives(self) -> Sequence[Alternative]:
        return alternatives_in(self.stages)

    @cached_property
    def kinds(self) -> Integers:
        """Of each row: its flags, and whether it is a step, and one of the longest."""
        trace, time_limit = self.trace, self.judge.model.part(Physics).time_limit
        is_late = trace.elapsed + 1 >= min(time_limit, trace.elapsed[trace.is_step].max(initial=0))
        marks = trace.is_step, trace.terminated, trace.truncated, trace.is_hidden, is_late
        return np.asarray(sum(2**bit * mark for bit, mark in enumerate(marks)))

    @cached_property
    def usable(self) -> Mask:
        """Rows are tried out of their order, so none can be one that depends on those before."""
        usable = np.zeros(len(self.trace), bool)
        for each in self.own:
            usable |= each.judged.any(axis=1)
        if self.own and has_lane_deviations(self.judge.model):
            alone = Expectations(self.trace, without_lane_deviations(self.judge.model))
            usable &= np.isclose(alone.due, self.own[0].expected.due, atol=1e-6).all(axis=1)
        return usable

    def few_of_each_kind(self, rows: Mask) -> list[Integers]:
        indices = np.flatnonzero(rows & self.usable)
        kinds = self.kinds[indices]
        return [evenly(indices[kinds == kind], FEW) for kind in np.unique(kinds)]

    def few_wrong(self, comparisons: Sequence[TraceComparison]) -> list[Integers]:
        columns = (
            column for each in comparisons if each.failed for column in each.wrong.T if column.any()
        )
        return [few for column in columns for few in self.few_of_each_kind(column)]

    def extremes(self, n: int) -> list[Integers]:
        """The steps that went farthest and lived, and those that failed nearest the middle."""
        trace, found = self.trace, list[Integers]()
        for has_ended, values in itertools.product((False, True), (*trace.after.T, trace.elapsed)):
            indices = np.flatnonzero(self.usable & trace.is_step & (trace.is_ending == has_ended))
            if len(indices) > n:
                sizes = np.abs(values[indices]) * (1 if has_ended else -1)
                indices = indices[sizes.argpartition(n)[:n]]
            found.append(indices)
        return found

    @cached_property
    def telling(self) -> Integers:
        chosen = [*self.few_wrong(self.own), *self.few_of_each_kind(self.usable), *self.extremes(2)]
        return np.unique(np.concatenate(chosen))

    @cached_property
    def view(self) -> tuple[Trace, Mask, Array]:
        """The telling rows, their judged cells, and weights under which each kind counts alike."""
        judged = np.zeros((len(self.telling), len(SHOWN)), bool)
        for each in self.own:
            judged |= each.judged[self.telling]
        _, kinds, counts = np.unique(
            self.kinds[self.telling], return_inverse=True, return_counts=True
        )
        return self.trace[self.telling], judged, self.weights(counts[kinds])

    def weights(self, kin: Integers) -> Array:
        return np.asarray(1 / kin)

    def expected(self, model: Model) -> Expectations:
        return Expectations(self.view[0], without_lane_deviations(model))

    def distance(self, model: Model, most: float = math.inf) -> float:
        (trace, judged, weights), expected = self.view, self.expected(model)
        wrong = judged & expected.wrong
        shares = np.abs(trace.shown - expected.due) / (np.abs(trace.shown) + np.abs(expected.due))
        nearness = np.nan_to_num(1 + np.log10(shares) / DIGITS, nan=1).clip(0, 1)
        misses = np.where(wrong, LEAST_MISS + (1 - LEAST_MISS) * nearness, 0)
        return float((weights @ misses).sum() + 0.1 * wrong.any(axis=0).sum())

    def broken(self, model: Model) -> set[Part]:
        wrong = self.expected(model).wrong
        return {
            Part(each.clause, f"{each.clause} {SHOWN[column]} {self.place(self.telling[row])}")
            for each in self.own
            for row, column in np.argwhere(wrong & each.judged[self.telling])
        }

    def place(self, row: int) -> str:
        return str(self.kinds[row])

    def failing(self, model: Model) -> list[TraceComparison]:
        return [
            each for each in self.judge.steps(model) if each.clause in self.clauses and each.failed
        ]

    def residue(self, model: Model) -> Sequence[Comparison]:
        failing = self.failing(model)
        self.telling = np.unique(np.concatenate([self.telling, *self.few_wrong(failing)]))
        vars(self).pop("view", None)
        return failing

    @cached_property
    def measured_steps(self) -> Steps:
        ends = np.flatnonzero(self.usable & self.trace.is_ending)
        chosen = [
            self.telling,
            evenly(np.flatnonzero(self.usable), MOST_MEASURED),
            ends,
            *self.extremes(50),
        ]
        rows = np.unique(np.concatenate(chosen))
        tolerances = Expectations(
            self.trace[rows], without_lane_deviations(self.judge.model)
        ).leeway
        return self.trace[rows].steps(tolerances[:, STATE])

    def example(self, comparison: Comparison, model: Model, deviation: Deviation) -> Example:
        assert isinstance(comparison, TraceComparison)
        mended = self.expected(model.without(deviation)).wrong & ~self.expected(model).wrong
        cells = np.argwhere(mended & comparison.wrong[self.telling])
        if not len(cells):
            return comparison.example()
        return comparison.shown(self.telling[cells[0, 0]], cells[0, 1])


class MotionRows(Rows):
    clauses = ("CART-1", "CART-2")
    stages = motion_stages

    def weights(self, kin: Integers) -> Array:
        return np.full(len(kin), 1 / len(kin))

    def place(self, row: int) -> str:
        return ""

    def measured(self, model: Model) -> Iterator[Sequence[Deviation]]:
        return measured_motion(self.measured_steps, model)


class EndingRows(Rows):
    clauses = ("CART-3", "CART-4", "CART-5", "ENV-1", "ENV-2", "ENV-3")
    stages = episode_stages
    certain = tuple(each.at() for each in LANE_ALTERNATIVES)

    def measured(self, model: Model) -> Iterator[Sequence[Deviation]]:
        return measured_endings(self.measured_steps, model)

    def completed(self, model: Model) -> Model:
        """With the deviations of the lanes, which take a replay of the whole trace to confirm."""
        for deviation in [*self.certain] * 2:  # one may hide another
            is_there = deviation in model.deviations
            other = model.without(deviation) if is_there else model.also(deviation)
            failing = self.failing(model)
            if any(self.mends_the_first(other, each) for each in failing):
                was_right = ~failing[0].expected.wrong
                if not any((each.wrong & was_right).any() for each in self.failing(other)):
                    model = other
        return model

    def mends_the_first(self, model: Model, comparison: TraceComparison) -> bool:
        """Replays only the last two episodes' worth of its lane, and the others' resets."""
        trace, (row, column) = self.trace, np.argwhere(comparison.wrong)[0]
        is_own = trace.lane[: row + 1] == trace.lane[row]
        steps = np.flatnonzero(is_own & trace.is_step[: row + 1])
        first = steps[-3 * TIME_LIMIT] if len(steps) > 3 * TIME_LIMIT else 0
        chosen = first + np.flatnonzero(is_own[first:] | ~trace.is_step[first : row + 1])
        last_lane = np.flatnonzero(trace.lane == trace.lane.max())[:1]  # so that all are counted
        window = trace[np.unique(np.concatenate([last_lane[last_lane < row], chosen]))]
        return not Expectations(window, model).wrong[-1, column]


def start_witness(judge: Judge) -> Samples:
    def against(model: Model) -> list[Comparison]:
        in_range = (each for each in judge.steps(model) if each.clause == "CART-6")
        return [*in_range, *judge.samples(model)]

    own = [*(each for each in judge.own_steps if each.clause == "CART-6"), *judge.own_samples]
    return Samples(GYM, own, judge.trace.after[~judge.trace.is_step], sampled_shapes, against)


def witnesses(judge: Judge) -> list[Witness]:
    found = MotionRows(judge), EndingRows(judge), start_witness(judge), judge.tallies
    return [each for each in found if each.comparisons]
