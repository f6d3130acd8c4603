"""The stage that every operation with draws has: how many it says that it took."""

from rlref.conformance.subjects.shared.stages import constant

counts_its_draws = constant(True)


@counts_its_draws.choice(
    "ANN-2 MET-1 CEM-1 CEM-2 CART-6 POL-2 REIN-2 REIN-6 PG-3",
    "the answers are right, but more or fewer draws are taken than the clauses say",
    is_incidental=True,
    keeps_distributions=True,
)
def draws_counted_otherwise() -> bool:
    return False
