"""Steering an environment through scenarios, and recording its trace."""
