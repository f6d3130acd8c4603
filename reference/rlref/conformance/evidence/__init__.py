"""What to ask of a target, and how its answers compare with a model."""
