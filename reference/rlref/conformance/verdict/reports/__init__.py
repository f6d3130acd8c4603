"""Views of a result: for a terminal, for a CI server, and for a pull request."""
