"""Draws that the coarsest generator which the spec allows could give."""

GRID = 2**15


def on_grid(draw: float) -> float:
    """The nearest such draw, short of 0 and 1, where only a tape could make a difference show."""
    return min(max(round(draw * GRID), 1), GRID - 1) / GRID
