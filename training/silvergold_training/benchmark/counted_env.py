"""The environment of a trial. It has its own module because importing Stable-Baselines3 takes seconds."""

from collections.abc import Callable
from typing import Any

from silvergold_env.sb3 import SilverGoldVecEnv


class CountedEnv(SilverGoldVecEnv):
    def __init__(self, count: Callable[[int], None], games: int, **options: Any) -> None:
        super().__init__(games, **options)
        self._count = count

    def step_wait(self) -> Any:
        stepped = super().step_wait()
        self._count(self.num_envs)
        return stepped
