"""The game as a PettingZoo environment."""

from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel_wrapper

from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.actions import read_action
from silvergold_env.game.copying import IndependentCopies
from silvergold_env.game.game import Game
from silvergold_env.game.options import (
    RENDER_MODES,
    observation_space,
    raises_on_illegal,
    read_reward,
    read_rules,
    starting_copy,
    state_space,
    warn_of_forfeit,
    with_mask,
)
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import derive_seed, read_seed
from silvergold_env.io import fields


class SilverGoldEnv(IndependentCopies, AECEnv):
    """Turn-by-turn play for 1 to 4 agents.

    It makes the checks of PettingZoo's usual wrappers itself, since they would take several times as long as a move.

    Args:
        players: From 1 to 4.
        rules: A preset's name, a YAML file's path or a `Rules`.
        reward: `"outcome"` at the end, or `"score"` for each change in a player's own score.
        illegal_move: `"forfeit"` ends the game, and `"raise"` refuses the move.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        version: The `Rules.version` to play. A registered id sets it to its own number.
    """

    metadata = {"name": "silver_gold_v0", "render_modes": RENDER_MODES, "is_parallelizable": False, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike = "standard",
        reward: str = "outcome",
        illegal_move: str = "forfeit",
        render_mode: str | None = None,
        *,
        version: int | None = None,
    ) -> None:
        super().__init__()
        self.rules = read_rules(rules, version)
        self.metadata = {**self.metadata, "name": f"silver_gold_v{self.rules.version}"}
        players = self.rules.check_players(players)
        self._reward = read_reward(reward)
        self._strict = raises_on_illegal(illegal_move)
        self.render_mode = None if render_mode is None else fields.choice(render_mode, "render_mode", RENDER_MODES)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: with_mask(observation_space(players, self.rules.version)) for agent in self.possible_agents
        }
        self.state_space = state_space(players, self.rules.version)
        self._game: Game | None = None
        self._next_seed: int | None = None
        self._ended = self._warned = False
        self._steps = 0  # and resets
        self._last_cells: list[int] = []

    @property
    def game(self) -> Game:
        """The game in progress. A forfeit leaves it as it stood."""
        if self._game is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._game

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:
        """The agent to act, again after each step, until every agent has left the game."""
        _ = self.game
        return _AgentIterable(self, max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The selected agent's observation, reward since it last moved, termination, truncation and info."""
        if self._game is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        agent = self.agent_selection
        seen, reward = self.observe(agent) if observe else None, self._cumulative_rewards[agent]
        return seen, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal `Game(seed=seed)`, or copy `options["game"]`. A seed also fixes the deals of later unseeded resets."""
        seed = read_seed(self._next_seed if seed is None else seed)
        players, start = len(self.possible_agents), (options or {}).get("game")
        self._game = Game(players, self.rules, seed) if start is None else starting_copy(start, players, self.rules)
        self._next_seed = derive_seed(seed, "next")
        self._ended, self._last_cells = False, []
        self._steps += 1
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[self._game.to_move]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._report(self._game, [0.0] * players)
        if self.render_mode == "human":
            self.render()

    def _report(self, game: Game, paid: list[float]) -> None:
        """Make the rewards and the infos anew, since callers may keep the old ones."""
        rewards, infos, scores = {}, {}, game.scores()
        for agent, seat in self._seats.items():
            rewards[agent], infos[agent] = paid[seat], {"score": scores[seat]}
            self._cumulative_rewards[agent] += paid[seat]
        self.rewards, self.infos = rewards, infos

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        game, seat = self.game, self._seats[agent]
        to_move = seat == game.to_move and not self._ended
        mask = game.action_mask() if to_move else np.zeros(ACTIONS, np.int8)
        return {"observation": game.observe(seat), "action_mask": mask}

    def state(self) -> np.ndarray:
        return self.game.state()

    def step(self, action: int | None) -> None:
        game = self.game
        self._steps += 1
        if self._ended:
            if not self.agents:
                raise gymnasium.error.ResetNeeded("the game is over and every agent has left: call reset()")
            self._was_dead_step(action)
            return
        action = read_action(action)
        cells = game.cells(action) if self.render_mode else []
        legal = game._try(action, self._reward)
        if not legal and self._strict:
            raise game._refusal(action)
        if not legal and not self._warned:
            warn_of_forfeit(game._refusal(action))
            self._warned = True
        if legal:
            self._last_cells = cells
        agents = self.agents
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._report(game, game._rewards.tolist())
        if game.is_over or not legal:
            self._ended = True
            self.terminations = dict.fromkeys(agents, True)
            self.agent_selection = agents[(game.to_move + 1) % len(agents)]
        else:
            self.agent_selection = agents[game.to_move]
        if self.render_mode == "human":
            self.render()

    def render(self) -> np.ndarray | str | None:
        from silvergold_env.render import render

        return render(self.game, self.render_mode, highlight=self._last_cells)

    def close(self) -> None:
        pass


class _AgentIterable(Iterable[str]):
    def __init__(self, env: SilverGoldEnv, max_iter: int) -> None:
        self._env, self._max_iter = env, max_iter

    def __iter__(self) -> Iterator[str]:
        env, steps, left = self._env, -1, self._max_iter
        while env.agents and left > 0:
            if env._steps == steps:
                # PettingZoo's own wrapper raises this type.
                raise AssertionError("call step() or reset() in each round of a loop over agent_iter()")
            steps, left = env._steps, left - 1
            yield env.agent_selection


class _ParallelView(IndependentCopies, turn_based_aec_to_parallel_wrapper):
    """PettingZoo's turn-based view, whose infos also have `active_agent` at a reset and, as None, at the end."""

    agents: list[str]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict, dict]:
        observations, infos = super().reset(seed=seed, options=options)
        return observations, {
            agent: {**info, "active_agent": self.aec_env.agent_selection} for agent, info in infos.items()
        }

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        if not self.aec_env.unwrapped.game.is_over and self.agents and self.aec_env.agent_selection not in actions:
            raise ValueError(f"actions has none for {self.aec_env.agent_selection}, the active agent")
        result = super().step(actions)
        self.agents = self.aec_env.agents.copy()
        for info in result[-1].values():
            info.setdefault("active_agent", None)
        return result


def env(
    players: int = 2,
    rules: RulesLike = "standard",
    reward: str = "outcome",
    illegal_move: str = "forfeit",
    render_mode: str | None = None,
    *,
    version: int | None = None,
) -> SilverGoldEnv:
    """The PettingZoo AEC environment `silvergold/silver_gold-v0`. `SilverGoldEnv` describes the options."""
    return SilverGoldEnv(players, rules, reward, illegal_move, render_mode, version=version)


def parallel_env(*args: Any, **options: Any) -> ParallelEnv:
    """The parallel view of `env(...)`. Only the action of `info["active_agent"]` counts."""
    return _ParallelView(env(*args, **options))
