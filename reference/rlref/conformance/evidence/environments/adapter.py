"""The calls into an environment, scalar or vector, and the reading of what they return.

Only what goes wrong here is blamed on the environment.
"""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlref.conformance.evidence.environments.journal import Journal
from rlref.conformance.evidence.environments.keeping import Keeper
from rlref.conformance.evidence.environments.rows import could_be_a_start
from rlref.conformance.targets.environments import traits
from rlref.conformance.targets.errors import PortBroke
from rlref.conformance.targets.loading import blame, blaming_the_port

FINAL_KEYS = ("final_obs", "final_observation", "terminal_observation")
OUTCOME = ("the reward", "terminated", "truncated")

# For each lane: the observation, the reward, terminated and truncated. It is an array for a vector
# environment and a list for a scalar one, where NumPy would take most of the time.
Table = Any
# The starts of the lanes that have already begun another episode.
Starts = dict[int, list[float]]


class Adapter:
    def __init__(self, env: Any, journal: Journal) -> None:
        self.env, self.journal, self.keeper = env, journal, Keeper(journal)
        self.is_vector, self.num_envs = journal.summary.is_vector, journal.summary.num_envs
        self.shape = (self.num_envs,) if self.is_vector else ()
        self.left, self.right = traits.left_and_right(env, self.shape)
        self.doing = ""
        self.resets_by_hand = self.is_vector and self.is_autoreset_disabled()
        self.hides_ends = False  # it resets on the ending step, and gives no final_obs

    def is_autoreset_disabled(self) -> bool:
        """The other two modes need no asking: they show in what step() returns."""
        if (mode := traits.own_mode(self.env)) is not None:
            return traits.is_disabled(mode)
        return traits.is_disabled(traits.mode_in_metadata(self.env)) and self.takes_a_mask()

    def takes_a_mask(self) -> bool:
        """Whether one lane can be reset alone, as it must be if the metadata is to be believed."""
        before = self.reset(None)[1:, :4]
        try:
            after = self.reset_lanes(np.arange(self.num_envs) == 0)[1:]
        except PortBroke as error:
            if isinstance(error.__cause__, TypeError | ValueError | NotImplementedError):
                return False  # it takes no options, or not this one
            raise
        restarted = (after != before).all(axis=1) & after.any(axis=1) & could_be_a_start(after)
        return not restarted.any()

    def call(self, doing: str, size: int, method: str, *arguments: Any, **options: Any) -> Any:
        self.doing = doing
        self.journal.begin_call(doing)
        try:
            result = getattr(self.env, method)(*arguments, **options)
        except (Exception, SystemExit) as error:
            raise blame("the environment crashed", error) from error
        if not isinstance(result, (tuple, list)) or len(result) != size:
            wanted = f"the {size} values of Gymnasium's interface (the old Gym's had {size - 1})"
            raise PortBroke(f"{doing} returned {reprlib.repr(result)}, not {wanted}")
        return result

    def read(self, what: str, value: Any, shape: tuple[int, ...]) -> Any:
        try:
            numbers = np.asarray(value)
        except Exception as error:
            raise blame(f"{self.doing} gave {what} in a form that NumPy refuses", error) from error
        if numbers.shape != shape or numbers.dtype.kind not in "biuf":
            wanted = f"numbers of shape {shape}" if shape else "a number"
            shown = reprlib.repr(value) if numbers.shape == shape else f"shape {numbers.shape}"
            raise PortBroke(f"{self.doing} gave {what} as {shown}, not {wanted}")
        return numbers

    def read_observations(self, value: Any) -> Any:
        numbers = self.read("the observation", value, (*self.shape, 4))
        self.keeper.keep("the observation", self.doing, value, numbers)
        return numbers

    def reset(self, seed: int | None) -> Table:
        if seed is None:
            observations, _ = self.call("reset()", 2, "reset")
        else:
            observations, _ = self.call(f"reset(seed={seed})", 2, "reset", seed=seed)
        seen = self.read_observations(observations)
        self.journal.end_call()
        if self.is_vector:
            return np.column_stack([seen, np.zeros((self.num_envs, len(OUTCOME)))])
        return [[*seen.tolist(), 0, 0, 0]]

    def reset_lanes(self, mask: Any) -> Any:
        doing = "reset(options={'reset_mask': ...})"
        observations, _ = self.call(doing, 2, "reset", options={"reset_mask": mask.copy()})
        seen = self.read_observations(observations).astype(float)
        self.journal.end_call()
        return seen

    def step(self, actions: Any) -> tuple[Table, Starts]:
        """What each lane reached, and the start of any that the same call has reset."""
        if self.is_vector:
            pushed = np.where(actions.reshape(self.left.shape), self.right, self.left)
        else:
            pushed = self.right if actions[0] else self.left
            pushed = pushed.copy() if pushed.ndim else pushed[()]
        observations, *outcome, info = self.call("step()", 5, "step", pushed)
        table, ended = self.tabulate(self.read_observations(observations), outcome)
        finals = self.read_finals(info, ended) if ended else {}
        self.journal.end_call()

        starts: Starts = {}
        for lane in ended:
            shown = list(table[lane][:4])
            final = finals.get(lane, shown)
            table[lane][:4] = final
            if self.is_vector and (final != shown or self.hides_ends):
                starts[lane] = shown
        return table, starts

    def tabulate(self, seen: Any, outcome: Sequence[Any]) -> tuple[Table, list[int]]:
        """The table of one step, and the lanes whose episode it ended."""
        named = zip(OUTCOME, outcome, strict=True)
        if self.is_vector:
            table = np.empty((self.num_envs, 4 + len(OUTCOME)))
            table[:, :4] = seen
            for column, (what, value) in enumerate(named, 4):
                table[:, column] = self.read(what, value, self.shape)
            return table, np.flatnonzero(np.logical_or(table[:, 5], table[:, 6])).tolist()
        row = seen.tolist()
        for what, value in named:
            row.append(value if type(value) in (float, bool) else self.read(what, value, ()).item())
        return [row], [0] if row[5] or row[6] else []

    def read_finals(self, info: Any, ended: list[int]) -> Starts:
        with blaming_the_port(f"{self.doing} gave an info with no final_obs for each lane"):
            values = final_observations(info, ended, self.is_vector)
        if not values:
            return {}
        numbers = np.array([self.read("final_obs", value, (4,)) for value in values.values()])
        self.keeper.keep("final_obs", self.doing, list(values.values()), numbers)
        return dict(zip(values, numbers.tolist(), strict=True))


def final_observations(info: Any, lanes: list[int], is_vector: bool) -> dict[int, Any]:
    """From one mapping for all the lanes, or from a list with a mapping for each."""
    if isinstance(info, list | tuple):
        found = {lane: final_entry(info[lane]) for lane in lanes if lane < len(info)}
    elif (entry := final_entry(info)) is not None:
        found = {lane: entry[lane] if is_vector else entry for lane in lanes}
    else:
        found = {}
    return {lane: value for lane, value in found.items() if value is not None}


def final_entry(info: Any) -> Any:
    if isinstance(info, Mapping):
        for key in FINAL_KEYS:
            if key in info and info[key] is not None:
                return info[key]
    return None
