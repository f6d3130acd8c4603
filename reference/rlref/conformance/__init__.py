"""The gate: it asks a port for answers, judges them by the clauses, and explains what fails."""
