"""Ports that offer operations: a Python module, or a process that speaks the protocol."""
