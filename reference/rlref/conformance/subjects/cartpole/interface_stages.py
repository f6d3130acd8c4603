"""The stages of an environment's seeds and arrays. Each gives the ways that its clause breaks."""

from collections.abc import Callable

from rlref.conformance.subjects.shared.stages import Stage, constant

Ways = tuple[str, ...]
ANY_WAY = "any"
SEED_ZERO, OTHER_SEEDS = "seed 0", "other seeds"
AFTER_A_RESET, AFTER_AN_EPISODE = "after a reset", "after an episode"

ignored_seeds: Stage[Callable[[], Ways]] = constant(())
extra_digits: Stage[Callable[[], Ways]] = constant(())
rewrites: Stage[Callable[[], Ways]] = constant(())
unseeded_starts: Stage[Callable[[], Ways]] = constant(())
shared_starts: Stage[Callable[[], Ways]] = constant(())

STAGE_OF = {
    "ENV-4": ignored_seeds,
    "ENV-5": extra_digits,
    "ENV-6": rewrites,
    "ENV-7": unseeded_starts,
    "ENV-8": shared_starts,
}


@ignored_seeds.bug("ENV-4", "seed 0 is taken for no seed, as with `if seed:`; compare it with None")
def seed_zero_ignored() -> Ways:
    return (SEED_ZERO,)


@ignored_seeds.bug("ENV-4", "the seed does not decide the start")
def seed_ignored() -> Ways:
    return SEED_ZERO, OTHER_SEEDS


@extra_digits.choice("ENV-5", "observations have more digits than float32 holds")
def float64_observations() -> Ways:
    return (ANY_WAY,)


@rewrites.choice(
    "ENV-6",
    "an observation's array is used again by later calls",
    cost="A caller that stores observations without copying them stores the wrong ones.",
)
def observation_array_reused() -> Ways:
    return (ANY_WAY,)


@unseeded_starts.bug("ENV-7", "the seed decides only the first start, and not the later ones")
def later_starts_unseeded() -> Ways:
    return AFTER_A_RESET, AFTER_AN_EPISODE


@unseeded_starts.bug("ENV-7", "the seed does not decide the start after an episode has ended")
def autoresets_unseeded() -> Ways:
    return (AFTER_AN_EPISODE,)


@shared_starts.bug("ENV-8", "different seeds give the same start")
def seeds_give_one_start() -> Ways:
    return (ANY_WAY,)
