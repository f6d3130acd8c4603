"""Why a port's answers differ: the search for a model that reproduces them."""
