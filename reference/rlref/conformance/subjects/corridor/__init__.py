"""The short corridor and its exact value."""
