"""The one stage of a generator: the stream that it makes of truly uniform draws."""

import itertools
from collections.abc import Iterator

from rlref.conformance.subjects.shared.stages import Stage

# Its deviations break this clause, and may show in any sample.
GENERATOR_CLAUSE = "RAND-1"


@Stage
def stream(uniform: Iterator[float]) -> Iterator[float]:
    return uniform


@stream.bug("RAND-1", "the generator's draws lean low: about 52.5% are below one half")
def generator_leans_low(uniform: Iterator[float]) -> Iterator[float]:
    return (u**1.08 for u in uniform)


@stream.bug(
    "RAND-1", "the generator never draws above about 0.996, as when dividing by too large a maximum"
)
def generator_misses_the_top(uniform: Iterator[float]) -> Iterator[float]:
    return (u * 0.996 for u in uniform)


@stream.bug("RAND-1", "the generator has only about 1,000 values, as with rand() % 1000")
def generator_is_coarse(uniform: Iterator[float]) -> Iterator[float]:
    return (int(u * 1000) / 1000 for u in uniform)


@stream.bug("RAND-1", "the generator repeats itself after a few thousand draws")
def generator_has_a_short_period(uniform: Iterator[float]) -> Iterator[float]:
    return itertools.cycle(itertools.islice(uniform, 4096))


@stream.bug(
    "RAND-1", "every start is the same, as when the generator is seeded again on each reset"
)
def generator_reseeded_on_reset(uniform: Iterator[float]) -> Iterator[float]:
    return itertools.cycle(itertools.islice(uniform, 4))


@stream.bug("RAND-1", "the generator gives the same draw twice running about one time in twenty")
def generator_sticks(uniform: Iterator[float]) -> Iterator[float]:
    last = next(uniform)
    while True:
        yield last
        if next(uniform) >= 0.05:
            last = next(uniform)


@stream.bug("RAND-1", "draws cluster in the middle, like the mean of two; they must be uniform")
def generator_bell_shaped(uniform: Iterator[float]) -> Iterator[float]:
    return ((u + next(uniform)) / 2 for u in uniform)
