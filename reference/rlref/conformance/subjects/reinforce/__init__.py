"""The softmax policy and REINFORCE, in the corridor and on CartPole."""
