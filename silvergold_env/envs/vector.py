"""The game as a native Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from silvergold_env.engine.state import ACTIONS
from silvergold_env.envs.learner import FINAL_MASK, Endings, LearnerBatch
from silvergold_env.envs.opponents import OpponentLike
from silvergold_env.game.game import Game
from silvergold_env.game.options import RENDER_MODES, observation_space
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import derive_seed, read_seed
from silvergold_env.io import fields

_AUTORESET_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class SilverGoldVectorEnv(VectorEnv):
    """What `gymnasium.make_vec("SilverGold-v0")` gives: all the games in one `GameBatch`.

    It takes the options of `SilverGold-v0`. With `copy=False`, observations and masks are the batch's own arrays,
    which the next step overwrites.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        players: int = 2,
        rules: RulesLike = "standard",
        reward: str = "outcome",
        illegal_move: str = "forfeit",
        render_mode: str | None = None,
        *,
        opponent: OpponentLike = "greedy",
        seat: int | str = "random",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        threads: int | None = None,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        self.autoreset_mode = _AUTORESET_MODES[fields.choice(name, "autoreset_mode", _AUTORESET_MODES)]
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        pause = self.autoreset_mode is AutoresetMode.NEXT_STEP
        self._games = LearnerBatch(
            num_envs, players, rules, reward, illegal_move, render_mode, opponent, seat, threads, pause
        )
        self.rules, self.players = self._games.batch.rules, self._games.batch.players
        self.num_envs, self.render_mode, self.copy = len(self._games.batch), self._games.render_mode, copy
        self.single_observation_space = observation_space(self.players)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def game(self, index: int) -> Game:
        """A copy of the game that this row of the last observations shows."""
        return self._games.game(index)

    def set_opponent(self, opponent: OpponentLike) -> None:
        """Change the opponent from its next move on."""
        self._games.set_opponent(opponent)

    def action_masks(self) -> np.ndarray:
        """int8 (n, 2049): the learner's legal actions. For a game that is over, the strike alone."""
        self._games.require_reset()
        return self._games.batch.masks.copy() if self.copy else self._games.batch.masks

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """One seed fixes every game to come. With a list, row i begins with the deal of `Game(seed=seed[i])`."""
        options, deals = options or {}, None
        if "reset_mask" in options:
            raise ValueError('games reset themselves here; for a reset_mask, use vectorization_mode="sync"')
        if isinstance(seed, list | tuple | range | np.ndarray):
            deals = [read_seed(deal) for deal in fields.sequence(list(seed), "seed", self.num_envs, self.num_envs)]
            seed = derive_seed(*deals)
        whole_seed = None if seed is None else fields.whole_number(seed, "seed")
        self._games.reset(whole_seed, deals, options.get("game"))
        super().reset(seed=whole_seed)
        return self._show()

    def step(self, actions: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        rewards, ended, endings = self._games.step(actions)
        observations, infos = self._show()
        if endings is not None and self.autoreset_mode is AutoresetMode.NEXT_STEP:
            infos["seat"][endings.rows] = endings.seats
            infos |= _scatter(endings, ended, score=endings.scores, share=endings.shares)
        elif endings is not None:
            last = np.full(self.num_envs, None, object)
            last[endings.rows] = np.fromiter(self._games.last_observations(endings), object, len(endings.rows))
            final = {"action_mask": FINAL_MASK[None], "seat": endings.seats}
            final_info = _scatter(endings, ended, **final, score=endings.scores, share=endings.shares)
            infos.update(final_obs=last, _final_obs=ended.copy(), final_info=final_info, _final_info=ended.copy())
        return observations, rewards, ended, np.zeros(self.num_envs, bool), infos

    def _show(self) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self._games.render(0)
        infos = {
            "action_mask": self.action_masks(),
            "_action_mask": np.ones(self.num_envs, bool),
            "seat": self._games.seats.copy(),
            "_seat": np.ones(self.num_envs, bool),
        }
        observations = self._games.batch.observations
        return observations.copy() if self.copy else observations, infos

    def render(self) -> tuple[Any, ...]:
        return tuple(self._games.render(index) for index in range(self.num_envs))


def _scatter(endings: Endings, ended: np.ndarray, **columns: np.ndarray) -> dict[str, np.ndarray]:
    """Gymnasium's layout of infos: an array for all the games, and under `_key` which of them have a value."""
    infos = {}
    for key, values in columns.items():
        infos[key] = np.zeros((len(ended), *values.shape[1:]), values.dtype)
        infos[key][endings.rows] = values
        infos[f"_{key}"] = ended.copy()
    return infos
