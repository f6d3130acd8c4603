"""Exact cases for a port's operations: vectors, long runs and generated inputs."""
