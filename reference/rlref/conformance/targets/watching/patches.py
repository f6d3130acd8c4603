"""Putting the stand-ins in place of the real generators and CartPole, and taking them out."""

import random
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleEnv, CartPoleVectorEnv
from gymnasium.vector import SyncVectorEnv

from rlref.conformance.targets.watching import environment
from rlref.conformance.targets.watching.generators import LentGenerator, LentRandomState
from rlref.conformance.targets.watching.watch import RUNNING

Function = Callable[..., Any]
Namespace = dict[str, Any]

NUMPY_SAMPLERS = (
    *("rand", "random", "random_sample", "uniform", "choice", "binomial"),
    *("exponential", "standard_exponential", "gumbel"),
    *("randn", "standard_normal", "normal", "multivariate_normal"),
)
REAL_GENERATOR, REAL_RANDOM_STATE = np.random.Generator, np.random.RandomState
REAL_DEFAULT_RNG = np.random.default_rng


def while_watching(lent: Function, real: Function) -> Function:
    def sampler(*arguments: Any, **options: Any) -> Any:
        return (lent if RUNNING.watch else real)(*arguments, **options)

    return sampler


def lent_default_rng(seed: Any = None) -> Any:
    generator = REAL_DEFAULT_RNG(seed)
    return generator if generator is seed else LentGenerator(generator.bit_generator)


def stand_ins() -> Iterator[tuple[object, str, Any]]:
    """Where each stand-in goes, and under what name."""
    lender = LentRandomState(0)

    def uniform(*generator: object) -> float:
        return float(lender.random_sample())

    def gauss(mu: float = 0.0, sigma: float = 1.0) -> float:
        return float(lender.normal(mu, sigma))

    def gauss_method(generator: object, mu: float = 0.0, sigma: float = 1.0) -> float:
        return gauss(mu, sigma)

    samplers: list[tuple[object, str, Function]] = [
        *((np.random, name, getattr(lender, name)) for name in NUMPY_SAMPLERS),
        (np.random, "default_rng", lent_default_rng),
        # `uniform` and `choices` call their generator's `random`.
        (random, "random", uniform),
        (random.Random, "random", uniform),
        *((random, name, gauss) for name in ("gauss", "normalvariate")),
        *((random.Random, name, gauss_method) for name in ("gauss", "normalvariate")),
    ]
    for place, name, lent in samplers:
        yield place, name, while_watching(lent, getattr(place, name))
    yield np.random, "Generator", LentGenerator
    yield np.random, "RandomState", LentRandomState
    yield CartPoleEnv, "reset", environment.reset
    yield CartPoleEnv, "step", environment.step
    yield CartPoleVectorEnv, "reset", environment.reset_lanes
    yield SyncVectorEnv, "step", environment.step_lanes


def namespaces_of(functions: Iterable[Function]) -> list[Namespace]:
    """The globals of these functions, and of the modules in their folders."""
    found = {id(f.__globals__): f.__globals__ for f in functions if hasattr(f, "__globals__")}
    files = [namespace.get("__file__") for namespace in found.values()]
    folders = tuple(str(Path(file).parent) for file in files if file)
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if file.startswith(folders) and "site-packages" not in file:
            found[id(vars(module))] = vars(module)
    return [each for each in found.values() if each.get("__package__") != __package__]


@contextmanager
def patched(namespaces: Iterable[Namespace]) -> Iterator[None]:
    """Also replaces what these namespaces imported by name, and the generators that they hold."""
    with ExitStack() as stack:
        replacements = {}
        for place, name, stand_in in list(stand_ins()):
            replacements[id(getattr(place, name))] = stand_in
            stack.enter_context(mock.patch.object(place, name, stand_in))
        for namespace in namespaces:
            for name, value in list(namespace.items()):
                if type(value) is REAL_GENERATOR:
                    namespace[name] = LentGenerator(value.bit_generator)
                elif type(value) is REAL_RANDOM_STATE:
                    namespace[name] = LentRandomState()
                elif id(value) in replacements:
                    namespace[name] = replacements[id(value)]
                else:
                    continue
                stack.callback(namespace.__setitem__, name, value)
        yield
