"""Watching Python code run: lending it draws, and recording its steps in Gymnasium's CartPole."""
