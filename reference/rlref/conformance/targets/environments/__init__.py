"""Environments, with one file for each kind of interface."""
