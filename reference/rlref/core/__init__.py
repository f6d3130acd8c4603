"""The algorithms: one small module for each idea, to be read beside `spec/clauses/`."""
