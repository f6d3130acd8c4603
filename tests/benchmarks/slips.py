"""A Python port and an environment, each with two ordinary slips."""

import gymnasium

from tests.fakes import edited

globals().update(vars(edited("gravity-9-81", "ties-accepted").as_module()))


def make_env():
    env = gymnasium.make("CartPole-v1")
    vars(env.unwrapped).update(gravity=9.81, kinematics_integrator="semi-implicit")
    return env
