"""Many games as one learner sees them. The Gymnasium and Stable-Baselines3 views translate this."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from silvergold_env.engine.kernels import learner_seat, many_games
from silvergold_env.engine.state import ACTIONS, STRIKE
from silvergold_env.envs.opponents import OpponentLike, Opponents, opponent_turns
from silvergold_env.game.batch import GameBatch
from silvergold_env.game.copying import IndependentCopies
from silvergold_env.game.game import Game
from silvergold_env.game.options import RENDER_MODES, observation_space, starting_copy, with_mask
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import derive_seed, read_seed
from silvergold_env.io import fields

# The mask of a finished game. Its action is never played, but an empty mask would crash a sampler.
FINAL_MASK = (np.arange(ACTIONS) == STRIKE).astype(np.int8)


class Endings(NamedTuple):
    """The games that a step ended, from the learner's seat."""

    rows: np.ndarray
    seats: np.ndarray
    scores: np.ndarray
    shares: np.ndarray


class LearnerBatch(IndependentCopies):
    """A `GameBatch` in which the opponents move by themselves, so that it is always the learner's turn.

    A game that ends is followed by a new one within the same step. With `pause`, it stays on show until the next
    step, which ignores its action and begins the new game.
    """

    def __init__(
        self,
        size: int,
        players: int,
        rules: RulesLike,
        reward: str,
        illegal_move: str,
        render_mode: str | None,
        opponent: OpponentLike,
        seat: int | str,
        threads: int | None,
        pause: bool,
        mask_in_observation: bool,
    ) -> None:
        self._mask_in_observation = fields.truth(mask_in_observation, "mask_in_observation")
        self._batch_options: dict[str, Any] = {"reward": reward, "illegal_move": illegal_move, "threads": threads}
        self.batch = GameBatch(size, players, rules, seed=None, **self._batch_options)
        self.options: dict[str, Any] = {"players": self.batch.players, "rules": self.batch.rules, "seat": seat}
        self.options.update(self._batch_options, mask_in_observation=self._mask_in_observation)
        self.set_render_mode(render_mode)
        self._seat = _read_seat(seat, self.batch.players)
        self._pause = pause
        self._rng = np.random.default_rng()
        self.set_opponent(opponent)
        self.seats = np.zeros(len(self.batch), np.int64)
        self._paused: np.ndarray | None = None
        self._ready = False

    def observation_space(self) -> spaces.Space:
        planes = observation_space(self.batch.players, self.batch.rules.version)
        # A Stable-Baselines3 policy is given nothing of its environment but the spaces, and its zip pickles them.
        vars(planes)["rules"] = self.batch.rules.to_dict()
        return with_mask(planes) if self._mask_in_observation else planes

    def observation(self, planes: np.ndarray, masks: np.ndarray, copy: bool = True) -> Any:
        """What a view returns for one game or for many."""
        if not self._mask_in_observation:
            return planes.copy() if copy else planes
        return {"observation": planes.copy() if copy else planes, "action_mask": masks.copy() if copy else masks}

    def scores(self) -> np.ndarray:
        """The learner's score in each game in progress."""
        scores = np.empty(len(self.seats), np.int32)
        learner_seat.read_scores(self.batch._games, self.seats, scores)
        return scores

    def set_opponent(self, opponent: OpponentLike) -> None:
        seed = int(self._rng.integers(2**63))
        self._opponents = Opponents(opponent, self.batch.players, self.batch.rules, seed)
        self.options["opponent"] = opponent

    def set_render_mode(self, mode: str | None) -> None:
        self.options["render_mode"] = None if mode is None else fields.choice(mode, "render_mode", RENDER_MODES)

    def reset(self, seed: int | None, deals: Sequence[int] | None = None, start: Game | None = None) -> None:
        """Begin new games: from the batch's own deals, from a seed for each, or all from copies of `start`."""
        players, rules, games = self.batch.players, self.batch.rules, None
        if start is not None:
            games = [starting_copy(start, players, rules)] * len(self.batch)
        elif deals is not None:
            games = [Game(players, rules, deal) for deal in deals]
        if seed is not None:
            seed = read_seed(seed)
            self._opponents.reseed(seed)
            self._rng = np.random.default_rng(derive_seed(seed, "seats"))
        self._ready = False
        if games is None:
            self.batch.reset(seed)
        else:
            warned = self.batch._warned
            self.batch = GameBatch.from_games(games, seed=int(self._rng.integers(2**63)), **self._batch_options)
            self.batch._warned = warned
        self._paused = None
        self.seats[:] = start.to_move if start is not None and self._seat is None else self._pick_seats(len(self.batch))
        self._play_to_first_turn()

    def restart(self, where: np.ndarray, seeds: Mapping[int, int], starts: Mapping[int, Game]) -> None:
        """Begin new games in some rows: each from its start, from its seed's deal, or else from its next deal.

        A seed also fixes its row's first seat and later deals. The opponents serve all rows, and are not reseeded.
        """
        batch = self.batch
        if not where.all():
            self.require_reset()
        games = {row: Game(batch.players, batch.rules, seed) for row, seed in seeds.items()}
        games |= {row: starting_copy(start, batch.players, batch.rules) for row, start in starts.items()}
        self._ready = False
        batch.reset(where=where)
        self.seats[where] = self._pick_seats(int(np.count_nonzero(where)))
        for row, seed in seeds.items():
            batch._rngs[row] = derive_seed(seed, "next")
        for row, game in games.items():
            batch._put(row, game)
            if self._seat is None:
                self.seats[row] = game.to_move if row in starts else derive_seed(seeds[row], "seat") % batch.players
        batch._show_movers(where)
        if self._paused is not None:
            self._paused &= ~where
        self._play_to_first_turn()

    def _play_to_first_turn(self) -> None:
        self._show_only_what_is_read()
        for waiting in opponent_turns(self.batch, self.seats, self._paused):
            self._opponents.move(self.batch, self.seats, waiting)
            if self.batch.done.any():
                raise ValueError(f"the game ended before seat {self._seat} had a turn: start from an earlier position")
        self._ready = True

    def _pick_seats(self, count: int) -> np.ndarray | int:
        return self._rng.integers(self.batch.players, size=count) if self._seat is None else self._seat

    def require_reset(self) -> None:
        if not self._ready:
            raise gymnasium.error.ResetNeeded(
                "call reset() first, and again after an opponent has failed or a step was cut short"
            )

    def step(
        self, actions: ArrayLike, resting: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, Endings | None]:
        """Play to the learner's next turn in every game. Returns new arrays: rewards, which games ended, and how."""
        self.require_reset()
        batch = self.batch
        self._show_only_what_is_read()
        if self._paused is not None:
            resting = self._paused if resting is None else self._paused | resting
        self._ready = False  # after Ctrl-C, or if an opponent raises, it may not be the learner's turn
        try:
            batch.step(actions, None if resting is None else ~resting)
        except ValueError as refusal:
            self._ready = True  # a refused step changes nothing
            refusal.add_note("Choose among the actions that action_masks() allows, as sb3_contrib.MaskablePPO does.")
            raise
        if self._paused is not None:
            batch._show_movers(self._paused)
        rewards, ended, seats = np.zeros(len(batch), np.float32), np.zeros(len(batch), bool), self.seats.copy()
        self._tally(rewards, ended)
        for waiting in opponent_turns(batch, self.seats, ended if self._pause else None):
            self._opponents.move(batch, self.seats, waiting)
            self._tally(rewards, ended)
        endings = self._endings(ended.nonzero()[0], seats, rewards)
        self._paused = None
        if endings is not None and self._pause:
            self._paused = ended.copy()
            # Covering the new games' rows saves a copy of the whole batch.
            finished = batch._finished, batch._cards, endings.rows, endings.seats
            learner_seat.show_endings(*finished, batch.observations, batch.masks)
        self._ready = True
        return rewards, ended, endings

    def _tally(self, rewards: np.ndarray, ended: np.ndarray) -> None:
        """Add up the batch's last step. A new game pays nothing, and cannot end, before the learner's first move."""
        if newly_ended := learner_seat.tally(self.batch.rewards, self.batch.done, self.seats, rewards, ended):
            self.seats[self.batch.done] = self._pick_seats(newly_ended)
            self._show_only_what_is_read()

    def _show_only_what_is_read(self) -> None:
        self.batch._shown[:] = many_games.EVERY_SEAT if self._opponents.compiled_policy is None else self.seats

    def _endings(self, rows: np.ndarray, seats: np.ndarray, rewards: np.ndarray) -> Endings | None:
        if not len(rows):
            return None
        endings = Endings(rows, seats[rows], np.empty(len(rows), np.int32), np.empty(len(rows)))
        learner_seat.score_endings(self.batch._finished, rewards, *endings)
        return endings

    def last_observations(self, endings: Endings) -> list[Any]:
        last = self.batch._observe(self.batch._finished, endings.rows, endings.seats)
        return [self.observation(planes, FINAL_MASK) for planes in last] if self._mask_in_observation else list(last)

    def action_masks(self, copy: bool = True) -> np.ndarray:
        self.require_reset()
        return self.batch.masks.copy() if copy else self.batch.masks

    def game(self, index: int) -> Game:
        """A copy of the game on show."""
        self.require_reset()
        paused = self._paused is not None and self._paused[index]
        return self.batch._copy(self.batch._finished, index) if paused else self.batch.game(index)

    def render(self, index: int) -> np.ndarray | str | None:
        from silvergold_env.render import render

        return render(self.game(index), self.options["render_mode"])

    def call(self, name: str, rows: Sequence[int], *args: Any, **kwargs: Any) -> list[Any]:
        """What a method of `SilverGold-v0` would give in each of some rows, for the vector views."""
        if name == "action_masks":
            return list(self.action_masks(copy=False)[list(rows)])
        if name in ("render", "game"):
            return [getattr(self, name)(row) for row in rows]
        if name != "set_opponent":
            raise AttributeError(f"the games have action_masks, render, game and set_opponent, not {name!r}")
        self.require_all(name, rows)
        self.set_opponent(*args, **kwargs)
        return [None] * len(rows)

    def require_all(self, name: str, rows: Sequence[int]) -> None:
        if set(rows) != set(range(len(self.batch))):
            raise ValueError(f"the games share one batch, so {name} is for all of them: leave out indices")


def _read_seat(seat: int | str, players: int) -> int | None:
    try:
        return None if fields.match(seat, ["random"]) else fields.whole_number(seat, "seat", 0, players - 1)
    except ValueError:
        raise ValueError(f"seat must be from 0 to {players - 1} or 'random', not {fields.quote(seat)}") from None
