"""The two actions, which the corridor and CartPole share."""

Action = int

LEFT, RIGHT = 0, 1
ACTIONS = (LEFT, RIGHT)
