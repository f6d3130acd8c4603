"""The algorithms: one small module for each idea, to be read beside `spec/clauses/`.

Every function trusts its arguments. `rlref.public` checks them, once.
"""
