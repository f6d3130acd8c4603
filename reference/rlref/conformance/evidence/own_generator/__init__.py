"""Judging a port that draws from a generator of its own, as exactly as that can be done."""
