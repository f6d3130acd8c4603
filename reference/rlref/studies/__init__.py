"""True figures over many seeds, compiled, with the same bits as the plain reference."""

from rlref.studies.methods import run_rng
from rlref.studies.records import Comparison, Rate, Study
from rlref.studies.study import annealing, cem, compare, corridor, episode_lengths, reinforce

__all__ = [
    "Comparison",
    "Rate",
    "Study",
    "annealing",
    "cem",
    "compare",
    "corridor",
    "episode_lengths",
    "reinforce",
    "run_rng",
]
