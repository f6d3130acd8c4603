"""The three kinds of check on a port's operations: fixed, generated and statistical."""
