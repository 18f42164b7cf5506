"""The game as a Stable-Baselines3 `VecEnv`. It needs the `train` extra."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from silvergold_env.engine.state import ACTIONS
from silvergold_env.envs.learner import LearnerBatch
from silvergold_env.envs.opponents import OpponentLike
from silvergold_env.game.game import Game
from silvergold_env.game.options import observation_space
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras

extras.require("train", __name__, only="stable_baselines3")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

__all__ = ["SilverGoldVecEnv"]


class SilverGoldVecEnv(VecEnv):
    """Many games of `SilverGold-v0` in one `GameBatch`, with its options. It needs no `Monitor`."""

    def __init__(
        self,
        num_envs: int,
        players: int = 2,
        rules: RulesLike = "standard",
        reward: str = "outcome",
        illegal_move: str = "forfeit",
        render_mode: str | None = None,
        *,
        opponent: OpponentLike = "greedy",
        seat: int | str = "random",
        seed: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._games = LearnerBatch(
            num_envs, players, rules, reward, illegal_move, render_mode, opponent, seat, threads, pause=False
        )
        self.rules, self.players = self._games.batch.rules, self._games.batch.players
        self.render_mode = self._games.render_mode
        super().__init__(len(self._games.batch), observation_space(self.players), spaces.Discrete(ACTIONS))
        if seed is not None:
            self.seed(read_seed(seed))
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._started = time.monotonic()

    def game(self, index: int) -> Game:
        """A copy of a game in progress."""
        return self._games.game(index)

    def set_opponent(self, opponent: OpponentLike) -> None:
        """Change the opponent of every game, from its next move on."""
        self._games.set_opponent(opponent)

    def action_masks(self) -> np.ndarray:
        """int8 (n, 2049): the learner's legal actions."""
        self._games.require_reset()
        return self._games.batch.masks.copy()

    def reset(self) -> np.ndarray:
        seed, starts = self._seeds[0], [options.get("game") for options in self._options]
        self._reset_options()
        if any(start is not starts[0] for start in starts):
            raise ValueError('set_options takes one "game" for all the environments')
        self._games.reset(seed, start=starts[0])
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = self._infos()
        return self._games.batch.observations.copy()

    def _infos(self) -> list[dict[str, Any]]:
        masks, seats = self.action_masks(), self._games.seats.tolist()
        return [{"action_mask": mask, "seat": seat} for mask, seat in zip(masks, seats, strict=True)]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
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
        return self._games.batch.observations.copy(), rewards, ended, infos

    def close(self) -> None:
        pass

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(attr_name, indices)
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        """`action_masks`, `render` and `game` answer for each game; `set_opponent` is for all at once."""
        rows = self._get_indices(indices)
        if method_name == "action_masks":
            return self.action_masks() if indices is None else self.action_masks()[list(rows)]
        if method_name in ("render", "game"):
            return [getattr(self._games, method_name)(row) for row in rows]
        if method_name != "set_opponent":
            raise AttributeError(f"the games have action_masks, render, game and set_opponent, not {method_name!r}")
        self._require_all(method_name, indices)
        self.set_opponent(*method_args, **method_kwargs)
        return [None] * self.num_envs

    def _require_all(self, name: str, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"the games share one batch, so {name} is for all of them: leave out indices")

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        """Episodes are reported as by `Monitor`, which the evaluation helpers ask about."""
        return [wrapper_class is Monitor] * len(list(self._get_indices(indices)))
