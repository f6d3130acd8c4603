"""Stable-Baselines3's `VecEnv`: the old Gym's vector interface, with an info for each lane."""

from typing import Any

from rlref.conformance.targets.environments.adapters.old_gym import OldVector
from rlref.conformance.targets.environments.traits import is_a


class VecEnv(OldVector):
    is_general = False

    @staticmethod
    def recognises(env: Any) -> bool:
        return is_a(env, "stable_baselines3", "VecEnv")

    def convention(self) -> str:
        return "Stable-Baselines3's VecEnv"

    def is_autoreset_disabled(self) -> bool:
        return False
