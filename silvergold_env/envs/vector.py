"""The game as a native Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from silvergold_env.engine.state import ACTIONS
from silvergold_env.envs.learner import FINAL_MASK, Endings, LearnerBatch
from silvergold_env.envs.opponents import OpponentLike
from silvergold_env.envs.view import FixedOption, LearnerView
from silvergold_env.game.game import Game
from silvergold_env.game.options import RENDER_MODES, read_rules
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import derive_seed, read_seed
from silvergold_env.io import fields

_AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}


class SilverGoldVectorEnv(LearnerView, VectorEnv):
    """What `gymnasium.make_vec("SilverGold-v0")` gives: all the games in one `GameBatch`.

    It takes the options of `SilverGoldGymEnv`, and these.

    Args:
        num_envs: The number of games.
        autoreset_mode: Any `AutoresetMode`, or its value.
        copy: If false, observations and masks are views of the batch's own arrays, which the next step overwrites.
        threads: The most threads that step the games. By default, one for each core that the process may use.
        max_episode_steps: The learner's moves after which a game is truncated, as by `TimeLimit`.
        disable_env_checker: Taken as `make_vec` takes it in its other modes. There is no checker here to disable.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    autoreset_mode = FixedOption()
    max_episode_steps = FixedOption()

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
        mask_in_observation: bool = False,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        version: int | None = None,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        mode = _AUTORESET_MODES[fields.choice(name, "autoreset_mode", _AUTORESET_MODES)]
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        pause, rules = mode is not AutoresetMode.SAME_STEP, read_rules(rules, version)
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
            pause,
            mask_in_observation,
        )
        self.num_envs, self.copy = len(self._games.batch), copy
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        unlimited = max_episode_steps in (None, -1)
        self._limit = None if unlimited else fields.whole_number(max_episode_steps, "max_episode_steps", 1)
        self._games.options.update(autoreset_mode=mode, max_episode_steps=self._limit)
        self._lengths = np.zeros(self.num_envs, np.int64)  # counted only under a limit
        self._over, self._cut = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, bool)  # of the games on show

    def game(self, index: int) -> Game:
        """A copy of the game that this row of the last observations shows."""
        return self._games.game(index)

    def action_masks(self) -> np.ndarray:
        """int8 (n, 2049): the learner's legal actions. For a game that is over, the strike alone."""
        return self._games.action_masks(self.copy)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin new games, in every row or in those of `options["reset_mask"]`.

        Args:
            seed: One seed fixes every game to come. With a list, row i begins with the deal of `Game(seed=seed[i])`,
                or with its own next deal if that entry is None.
            options: `"game"` is a `Game` to start from, and `"reset_mask"` a boolean for each row.
        """
        options, deals = options or {}, None
        if isinstance(seed, list | tuple | range | np.ndarray):
            listed = fields.sequence(list(seed), "seed", self.num_envs, self.num_envs)
            deals = {row: read_seed(deal) for row, deal in enumerate(listed) if deal is not None}
            seed = derive_seed(*deals.values()) if len(deals) == self.num_envs else None
        seed = None if seed is None else read_seed(seed)  # type: ignore[arg-type]
        with fields.within("reset_mask"):
            where = self._games.batch._read_where(options.get("reset_mask"))
        start, rows = options.get("game"), where.nonzero()[0].tolist()
        if where.all() and (seed is not None or not deals):
            self._games.reset(seed, list(deals.values()) if deals else None, start)
            super().reset(seed=seed)
        else:
            deals = deals or ({} if seed is None else {row: (seed + row) % 2**64 for row in rows})
            starts = {} if start is None else dict.fromkeys(rows, start)
            self._games.restart(where, {row: deals[row] for row in rows if row in deals}, starts)
        self._lengths[where] = self._over[where] = self._cut[where] = 0
        return self._show(where)

    def step(self, actions: ArrayLike) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        games, same_step = self._games, self.autoreset_mode is AutoresetMode.SAME_STEP
        if self.autoreset_mode is AutoresetMode.DISABLED and self._over.any():
            raise gymnasium.error.ResetNeeded('a game is over: call reset(options={"reset_mask": ...}) for it')
        rewards, ended, endings = games.step(actions, None if self._limit is None else self._cut)
        truncated, final = np.zeros(self.num_envs, bool), {}
        if self._limit is not None:
            self._lengths = np.where(self._over, 0, self._lengths + 1)
            truncated = self._lengths >= self._limit
        over, cut = ended | truncated, truncated & ~ended
        if same_step and np.count_nonzero(over):
            final = self._final_infos(endings, over, cut)
            self._lengths[over] = 0
        if self._limit is not None and (due := cut if same_step else self._cut).any():
            games.restart(due, {}, {})
        observations, infos = self._show()
        if not same_step:
            self._over, self._cut = over, cut
            infos["_score"], infos["_share"] = over.copy(), over.copy()
            if endings is not None:
                _write_endings(infos, endings)
        return observations, rewards, ended, truncated, infos | final

    def _final_infos(self, endings: Endings | None, over: np.ndarray, cut: np.ndarray) -> dict[str, Any]:
        """The last observations and infos of the games that have ended, or that are about to be cut short."""
        games, last, count = self._games, np.full(self.num_envs, None, object), self.num_envs
        final = {
            "action_mask": np.zeros((count, ACTIONS), np.int8),
            "seat": games.seats * cut,
            "score": games.scores() * cut,
            "share": np.zeros(count),
        }
        for row in cut.nonzero()[0]:
            final["action_mask"][row] = mask = games.batch.masks[row]
            last[row] = games.observation(games.batch.observations[row], mask)
        if endings is not None:
            last[endings.rows] = np.fromiter(games.last_observations(endings), object, len(endings.rows))
            final["action_mask"][endings.rows] = FINAL_MASK
            _write_endings(final, endings)
        final |= {f"_{key}": over.copy() for key in final}
        return {"final_obs": last, "_final_obs": over.copy(), "final_info": final, "_final_info": over.copy()}

    def _show(self, where: np.ndarray | None = None) -> tuple[Any, dict[str, Any]]:
        """Gymnasium's layout of infos: an array for all the games, and under `_key` the rows to which it applies."""
        games, where = self._games, self._games.batch._read_where(where)
        if self.render_mode == "human":
            games.render(0)
        infos = {
            "action_mask": self.action_masks(),
            "_action_mask": where.copy(),
            "seat": games.seats.copy(),
            "_seat": where.copy(),
            "score": games.scores(),
            "_score": np.zeros(self.num_envs, bool),
            "share": np.zeros(self.num_envs),
            "_share": np.zeros(self.num_envs, bool),
        }
        return games.observation(games.batch.observations, games.batch.masks, self.copy), infos

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """A method's result or an attribute's value for each game, as `SyncVectorEnv` gives it."""
        value = getattr(self, f"single_{name}" if name in ("observation_space", "action_space") else name)
        if callable(value):
            return tuple(self._games.call(name, range(self.num_envs), *args, **kwargs))
        return (value,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute's value for each game."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute to one value, or to a list that has the same value for each game."""
        if isinstance(values, list | tuple):
            values, *others = fields.sequence(values, "values", self.num_envs, self.num_envs)
            if not all(other is values or np.array_equal(other, values) for other in others):
                raise ValueError(f"the games share one batch, so {name} is for all of them: give one value")
        setattr(self, name, values)


def _write_endings(infos: dict[str, Any], endings: Endings) -> None:
    for key, values in (("seat", endings.seats), ("score", endings.scores), ("share", endings.shares)):
        infos[key][endings.rows] = values
