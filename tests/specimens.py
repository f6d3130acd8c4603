"""Ports made from an edited copy of the core, in each of the forms that the gate takes."""

import inspect
import random
import sys
from types import SimpleNamespace

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions.module import ModulePort
from rlref.conformance.targets.functions.serve import serve
from tests.fakes import ROOT
from tests.faults import Copy, catalogue

SPACE = gymnasium.spaces.Box(-np.inf, np.inf, (4,), np.float32)
SERVE = f"import sys; sys.path.append({str(ROOT)!r}); import {__name__} as s; s.main(*sys.argv[1:])"


class ScalarEnv(gymnasium.Env):
    observation_space, action_space = SPACE, gymnasium.spaces.Discrete(2)

    def __init__(self, copy):
        self.copy = copy

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            generator = self.copy["generator"].Generator(seed)
            self.lanes = getattr(self, "lanes", None) or self.copy["lanes"].Lanes(1, generator)
            self.lanes.draws = generator
        return np.float32(self.lanes.restart(0, False)[0]), {}

    def step(self, action):
        observation, *outcome = self.lanes.advance(0, action)
        return np.float32(observation), *outcome, {}


class VectorEnv(gymnasium.vector.VectorEnv):
    single_observation_space = SPACE

    def __init__(self, copy, mode=AutoresetMode.NEXT_STEP, num_envs=4):
        self.copy, self.mode, self.num_envs = copy, mode, num_envs
        self.lanes = copy["lanes"].Lanes(num_envs, copy["generator"].Generator(0))

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.lanes.draws = self.copy["generator"].Generator(seed)
        self.ended = []
        return np.float32([self.lanes.restart(i, False)[0] for i in range(self.num_envs)]), {}

    def step(self, actions):
        shown = {i: self.lanes.restart(i, True) for i in self.ended}
        shown |= {i: self.lanes.advance(i, a) for i, a in enumerate(actions) if i not in shown}
        observations, *outcome = zip(*(shown[i] for i in range(self.num_envs)), strict=True)
        observations, info = np.float32(observations), {}
        self.ended = np.flatnonzero(np.logical_or(*outcome[1:])).tolist()
        if self.mode is AutoresetMode.SAME_STEP and self.ended:
            info["final_obs"] = observations.copy()
            observations[self.ended] = [self.lanes.restart(i, True)[0] for i in self.ended]
            self.ended = []
        return observations, *map(np.array, outcome), info


def as_untaped_module(copy, generator=None, names=OPERATIONS):
    """Functions with no `rng` parameter, which draw from a global generator."""

    def untaped(function):
        rng = generator or copy["generator"].Generator(0)

        def call(*arguments, **options):
            return function(*arguments, **options, rng=rng)

        signature = inspect.signature(function)
        kept = [p for p in signature.parameters.values() if p.name != "rng"]
        call.__signature__ = signature.replace(parameters=kept)
        return call

    functions = {name: getattr(copy.as_module(), name) for name in names}
    return SimpleNamespace(
        **{name: untaped(f) if OPERATIONS[name].random else f for name, f in functions.items()}
    )


def as_command(name, source, *operations):
    return [sys.executable, "-c", SERVE, name, source, *operations]


def main(name, source, *operations):
    faulty = Copy(catalogue()[name].edits)
    if source == "own":
        port = ModulePort(as_untaped_module(faulty, random, operations))
    else:
        own = faulty["generator"].Generator if source == "both" else None
        port = ModulePort(faulty.as_module(), own_generator=own)
    serve(port, sys.stdin.buffer, sys.stdout.buffer)
