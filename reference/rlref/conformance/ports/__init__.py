"""Ways of asking an implementation for answers: as a Python module, or as a process."""
