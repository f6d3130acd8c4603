"""CartPole, and the linear policy that is scored on it."""
