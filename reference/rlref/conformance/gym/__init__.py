"""Judging a CartPole behind Gymnasium's interfaces, from its observations alone."""
