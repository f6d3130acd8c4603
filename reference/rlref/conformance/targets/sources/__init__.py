"""Loading a user's Python code: a module, or the definitions in a script or a notebook."""
