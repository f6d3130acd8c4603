"""Driving an environment through scenarios, and judging the trace."""
