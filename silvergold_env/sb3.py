"""The game as a Stable-Baselines3 `VecEnv`. It needs the `train` extra."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from silvergold_env.engine.state import ACTIONS
from silvergold_env.envs.learner import LearnerBatch
from silvergold_env.envs.opponents import OpponentLike
from silvergold_env.envs.view import LearnerView
from silvergold_env.game.game import Game
from silvergold_env.game.options import RENDER_MODES
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras

extras.require("train", __name__, only="stable_baselines3")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

__all__ = ["SilverGoldVecEnv"]


class SilverGoldVecEnv(LearnerView, VecEnv):
    """Many games of `SilverGold-v0` in one `GameBatch`, with the options of `SilverGoldGymEnv`. It needs no `Monitor`.

    Args:
        num_envs: The number of games.
        illegal_move: By default `"raise"`, so that a learner which ignores the masks is not scored on its forfeits.
        seed: The seed of the first `reset`, which fixes every game to come.
        threads: The most threads that step the games. By default, one for each core that the process may use.
    """

    def __init__(
        self,
        num_envs: int,
        players: int = 2,
        rules: RulesLike = "standard",
        reward: str = "outcome",
        illegal_move: str = "raise",
        render_mode: str | None = None,
        *,
        opponent: OpponentLike = "greedy",
        seat: int | str = "random",
        seed: int | None = None,
        threads: int | None = None,
        mask_in_observation: bool = False,
    ) -> None:
        self._games = LearnerBatch(
            num_envs,
            players,
            rules,
            reward,
            illegal_move,
            render_mode,
            opponent,
            seat,
            threads,
            pause=False,
            mask_in_observation=mask_in_observation,
        )
        super().__init__(len(self._games.batch), self._games.observation_space(), spaces.Discrete(ACTIONS))
        self.metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}
        if seed is not None:
            self.seed(read_seed(seed))
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._started = time.monotonic()

    def game(self, index: int) -> Game:
        """A copy of a game in progress."""
        return self._games.game(index)

    def action_masks(self) -> np.ndarray:
        """int8 (n, 2049): the learner's legal actions."""
        return self._games.action_masks()

    def reset(self) -> Any:
        seed, starts = self._seeds[0], [options.get("game") for options in self._options]
        self._reset_options()
        if all(start is starts[0] for start in starts):
            self._games.reset(seed, start=starts[0])
        else:
            self._games.reset(seed)
            where = np.array([start is not None for start in starts])
            self._games.restart(where, {}, {row: start for row, start in enumerate(starts) if start is not None})
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = self._infos()
        return self._show()

    def _show(self) -> Any:
        if self.render_mode == "human":
            self._games.render(0)
        return self._games.observation(self._games.batch.observations, self._games.batch.masks)

    def _infos(self) -> list[dict[str, Any]]:
        rows = zip(self.action_masks(), self._games.seats.tolist(), self._games.scores().tolist(), strict=True)
        return [
            {"action_mask": mask, "seat": seat, "score": score, "share": 0.0, "TimeLimit.truncated": False}
            for mask, seat, score in rows
        ]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        rewards, ended, endings = self._games.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        infos = self._infos()
        if endings is not None:
            seconds = round(time.monotonic() - self._started, 6)
            last = self._games.last_observations(endings)
            for row, seat, score, share, observation in zip(*endings, last, strict=True):
                self.reset_infos[row] = infos[row]
                infos[row] = {
                    "action_mask": infos[row]["action_mask"],  # the new game's, as is the observation
                    "seat": int(seat),
                    "score": int(score),
                    "share": float(share),
                    "terminal_observation": observation,
                    "TimeLimit.truncated": False,
                    "episode": {"r": float(self._returns[row]), "l": int(self._lengths[row]), "t": seconds},
                }
            self._returns[ended] = self._lengths[ended] = 0
        return self._show(), rewards, ended, infos

    def close(self) -> None:
        pass

    def get_images(self) -> Sequence[Any]:
        if self.render_mode == "rgb_array":
            return self.env_method("render")
        warnings.warn(f'render_mode is {self.render_mode!r}, and images need "rgb_array"', stacklevel=2)
        return [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "game":
            return self.env_method("game", indices=indices)
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._games.require_all(attr_name, list(self._get_indices(indices)))
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        """`action_masks`, `render` and `game` answer for each game; `set_opponent` is for all at once."""
        if method_name == "action_masks":  # as one array, since sb3-contrib asks at every step
            return self.action_masks() if indices is None else self.action_masks()[list(self._get_indices(indices))]
        return self._games.call(method_name, list(self._get_indices(indices)), *method_args, **method_kwargs)

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        """Episodes are reported as by `Monitor`, which the evaluation helpers ask about."""
        return [wrapper_class is Monitor] * len(list(self._get_indices(indices)))
