"""A port's own generator of uniform draws."""
