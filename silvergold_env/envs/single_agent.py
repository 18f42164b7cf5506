"""The game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from silvergold_env.engine.state import ACTIONS
from silvergold_env.envs.learner import LearnerBatch
from silvergold_env.envs.opponents import OpponentLike
from silvergold_env.envs.view import LearnerView
from silvergold_env.game.actions import read_action
from silvergold_env.game.game import Game
from silvergold_env.game.options import RENDER_MODES, read_rules
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import read_seed


class SilverGoldGymEnv(LearnerView, gymnasium.Env):
    """`SilverGold-v0`: one learner, and opponents that move inside `step`.

    Args:
        players: From 1 to 4.
        rules: A preset's name, a YAML file's path or a `Rules`.
        reward: `"outcome"` at the end, or `"score"` for each change in a player's own score.
        illegal_move: `"forfeit"` ends the game, and `"raise"` refuses the move.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        opponent: An agent's name or an object with `act`, or a list with one for each other seat, in turn order after
            the learner.
        seat: The learner's, or `"random"` for a new one in each game.
        mask_in_observation: Whether an observation is `{"observation", "action_mask"}` in place of the planes alone.
        version: The `Rules.version` to play. A registered id sets it to its own number.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike = "standard",
        reward: str = "outcome",
        illegal_move: str = "forfeit",
        render_mode: str | None = None,
        *,
        opponent: OpponentLike = "greedy",
        seat: int | str = "random",
        mask_in_observation: bool = False,
        version: int | None = None,
    ) -> None:
        rules = read_rules(rules, version)
        self._games = LearnerBatch(
            1,
            players,
            rules,
            reward,
            illegal_move,
            render_mode,
            opponent,
            seat,
            threads=1,
            pause=True,
            mask_in_observation=mask_in_observation,
        )
        self.metadata = dict(self.metadata)  # the vector environments of Gymnasium 1.2 write into it
        self.observation_space = self._games.observation_space()
        self.action_space = spaces.Discrete(ACTIONS)
        self._seat, self._ended = 0, False

    @property
    def game(self) -> Game:
        """A copy of the game in progress, or of the one that has just ended."""
        return self._games.game(0)

    def action_masks(self) -> np.ndarray:
        """int8 (2049,): the learner's legal actions. Once the game is over, the strike alone."""
        return self._games.action_masks(copy=False)[0].copy()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Deal `Game(seed=seed)`, or copy `options["game"]`. A seed also fixes later games and a named opponent."""
        seed = None if seed is None else read_seed(seed)
        super().reset(seed=seed)
        deal = int(self.np_random.integers(2**63)) if seed is None else seed
        self._games.reset(seed, [deal], (options or {}).get("game"))
        self._seat, self._ended = int(self._games.seats[0]), False
        return self._show()

    def step(self, action: int | np.integer) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise gymnasium.error.ResetNeeded("the game is over: call reset()")
        rewards, _, endings = self._games.step([read_action(action)])
        observation, info = self._show()
        if endings is not None:
            self._ended = True
            info.update(score=int(endings.scores[0]), share=float(endings.shares[0]))
        return observation, float(rewards[0]), self._ended, False, info

    def _show(self) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        games, mask = self._games, self.action_masks()
        info = {"action_mask": mask, "seat": self._seat, "score": games.scores().item(), "share": 0.0}
        return games.observation(games.batch.observations[0], mask), info

    def render(self) -> Any:
        return self._games.render(0)
