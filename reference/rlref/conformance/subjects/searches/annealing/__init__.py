"""The annealed search and the Metropolis search."""
