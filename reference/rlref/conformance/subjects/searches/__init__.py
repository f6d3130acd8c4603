"""Searches for a linear policy, which take a scoring function."""
