"""Holding a trace to a model, and measuring what it covered."""
