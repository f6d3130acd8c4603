"""How to reach a user's code."""
