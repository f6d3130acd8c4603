"""From what the user named to an environment."""

import inspect
import reprlib
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, find_highest_version, get_env_id, parse_env_id

from rlref.conformance.targets.blame import blaming_the_port
from rlref.conformance.targets.environments.adapters import adapters
from rlref.conformance.targets.environments.calls import Monitor
from rlref.conformance.targets.environments.environment import Environment
from rlref.conformance.targets.environments.traits import attribute, close
from rlref.conformance.targets.errors import PortBroke, UsageError
from rlref.conformance.targets.sources.folders import SUFFIXES
from rlref.conformance.targets.sources.loading import load_module

USUAL_LANES = 8
WOULD_NOT_LOAD = "the environment would not load"


def open_env(target: Any, num_envs: int | None, monitor: Monitor) -> Environment:
    """An id, `FILE.py:factory`, `module:factory`, a factory, or an environment as it is."""
    if isinstance(target, str):
        target = resolve(target)
    if isinstance(target, EnvSpec):
        env = make_registered(target, num_envs)
    elif is_factory(target):
        arguments = lanes_argument(target, num_envs)
        with blaming_the_port(WOULD_NOT_LOAD):
            env = target(**arguments)
    elif num_envs:
        raise UsageError("--num-envs needs an id or a factory: this environment is already made")
    else:
        return adapted(target, None, monitor)
    try:
        return adapted(env, num_envs, monitor)
    except UsageError:
        close(env)
        raise


def is_factory(target: Any) -> bool:
    return callable(target) and (isinstance(target, type) or attribute(target, "step") is None)


def find_spec(name: str) -> EnvSpec | None:
    """What this id stands for now. One with no version stands for the highest."""
    if name in gymnasium.registry:
        return gymnasium.registry[name]
    try:
        namespace, base, version = parse_env_id(name)
    except gymnasium.error.Error:
        return None
    if version is None:
        version = find_highest_version(namespace, base)
    return gymnasium.registry.get(get_env_id(namespace, base, version))


def resolve(target: str) -> Any:
    """The registration, the factory or the environment that a name stands for."""
    place, _, name = target.rpartition(":")
    if target.endswith(SUFFIXES) or (place.endswith(SUFFIXES) and not name):
        raise UsageError(f"name the factory too, as in {target.rstrip(':')}:make_env")
    if not place:
        return find_spec(name) or refuse_unregistered(name)

    registered_before = dict(gymnasium.registry)
    module = load_module(place, [name] if name.isidentifier() else None).module
    spec = find_spec(name)
    is_its_own = spec is not None and (
        registered_before.get(spec.id) is not spec
        or package_of(spec) == module.__name__.partition(".")[0]
    )
    if is_its_own and name in gymnasium.registry:
        return spec
    member = attribute(module, name)
    if member is not None and not (is_its_own and inspect.ismodule(member)):
        return member
    if is_its_own:
        return spec
    if spec is not None:
        owner = "Gymnasium's own" if package_of(spec) == "gymnasium" else "another package's"
        raise UsageError(f"{place} registers no {name} with Gymnasium; that id is {owner}")
    if name.isidentifier():
        raise UsageError(f"{place} has nothing named {name}")
    return refuse_unregistered(name)


def refuse_unregistered(name: str) -> EnvSpec:
    try:
        return gymnasium.spec(name)
    except gymnasium.error.Error as error:  # which suggests the nearest id
        raise UsageError(f"{name!r} is not a registered environment: {error}") from None


def package_of(spec: EnvSpec) -> str:
    point = spec.entry_point or spec.vector_entry_point
    module = point.partition(":")[0] if isinstance(point, str) else getattr(point, "__module__", "")
    return str(module).partition(".")[0]


def make_registered(spec: EnvSpec, num_envs: int | None) -> Any:
    with blaming_the_port(WOULD_NOT_LOAD):
        if num_envs or spec.entry_point is None:
            return gymnasium.make_vec(spec, num_envs or USUAL_LANES)
        return gymnasium.make(spec)


def lanes_argument(factory: Any, num_envs: int | None) -> dict[str, int]:
    try:
        parameter = inspect.signature(factory).parameters.get("num_envs")
    except (TypeError, ValueError):  # compiled functions may not tell
        parameter = None
    if parameter is None and num_envs:
        raise UsageError("--num-envs needs an id, or a factory with a num_envs parameter")
    if parameter is not None and (num_envs or parameter.default in (parameter.empty, 1)):
        return {"num_envs": num_envs or USUAL_LANES}
    return {}


def adapted(env: Any, num_envs: int | None, monitor: Monitor) -> Environment:
    adapter = next((each for each in adapters() if each.recognises(env)), None)
    if adapter is None:
        raise PortBroke(f"the factory gave {reprlib.repr(env)}, which has no reset() and step()")
    environment = adapter(env, monitor)
    if num_envs and environment.num_envs != num_envs:
        made = environment.num_envs
        raise UsageError(f"--num-envs asked for {num_envs} lanes, but the environment has {made}")
    return environment


def is_portable(spec: EnvSpec) -> bool:
    """Whether a registration names only Gymnasium's code and plain values, as any process has."""
    points = [spec.entry_point, spec.vector_entry_point]
    points += [wrapper.entry_point for wrapper in spec.additional_wrappers]
    arguments = [spec.kwargs, *(wrapper.kwargs or {} for wrapper in spec.additional_wrappers)]
    values = [value for each in arguments for value in each.values()]
    return all(
        point is None or (isinstance(point, str) and point.startswith("gymnasium."))
        for point in points
    ) and all(value is None or type(value) in (bool, int, float, str) for value in values)
