"""The game in OpenSpiel. Importing this module registers `python_silvergold`.

Its parameters are `players`, `rules` (a preset's name or a YAML file's path) and `seed`, which fixes all that is not
a card: the islands, the goals and the first player. A chance outcome is a card's place in `rules.cards`.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from silvergold_env import render
from silvergold_env.engine.state import ACTIONS, MAX_PLAYERS
from silvergold_env.game.game import Game
from silvergold_env.game.history import GameHistory
from silvergold_env.io import extras, fields

extras.require("openspiel", __name__)

import pyspiel  # noqa: E402

__all__ = ["OpenSpielGame", "OpenSpielState"]

_DEFAULTS: dict[str, Any] = {"players": 2, "rules": "standard", "seed": 0}


def _game_type(zero_sum: bool) -> pyspiel.GameType:
    return pyspiel.GameType(
        short_name="python_silvergold",
        long_name="Silver & Gold",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM if zero_sum else pyspiel.GameType.Utility.GENERAL_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=1,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


class OpenSpielGame(pyspiel.Game):
    """What `pyspiel.load_game("python_silvergold", params)` gives. Its returns are the `outcome` rewards."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = _DEFAULTS | dict(params or {})
        game = Game(**params)
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=len(game.rules.cards),
            num_players=game.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0 if game.players > 1 else None,
            max_game_length=game.deck_size + 1,  # a move for each card, the drawn one too
        )
        super().__init__(_game_type(zero_sum=game.players > 1), info, params)
        self._start = GameHistory.dealing(game)

    def new_initial_state(self) -> "OpenSpielState":
        return OpenSpielState(self, self._start)

    def max_chance_nodes_in_history(self) -> int:
        return self._start.deck.total()

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("an observer takes no parameters, and sees what is public and one player's own hand")
        return _Observer(self._start.following.observe(0).shape, kind.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)  # OpenSpiel's own pickle loses a Python game's attributes


class OpenSpielState(pyspiel.State):
    """Every card that leaves the deck is a chance node: the hands by seat, a move's earned cards, each drawn card.

    The information state lists every event as the player saw it. The observation is the player's planes, or
    `render.text`. It shows a move once that move's cards are drawn, and nothing during the deal.
    """

    def __init__(self, game: OpenSpielGame, history: GameHistory) -> None:
        super().__init__(game)
        self._past = history

    def position(self) -> Game:
        """A copy of the game at a player's turn or at its end, to draw or to save.

        It has every seat's hand. The order of its deck means nothing, since chance has yet to choose.
        """
        if self._past.unnamed:
            raise ValueError("a chance node has no position: apply a chance outcome first")
        return self._past.following.clone()

    def current_player(self) -> int:
        if self._past.unnamed:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else self._past.following.to_move

    def is_terminal(self) -> bool:
        return self._past.following.is_over and not self._past.unnamed

    def returns(self) -> list[float]:
        return list(self._past.outcomes) if self.is_terminal() else [0.0] * self.num_players()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        deck, size = self._past.deck, self._past.deck.total()
        return [(number, deck[card] / size) for number, card in enumerate(self._cards()) if card in deck]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "OpenSpielState":
        """A state that the player cannot tell from this one, with the chance that the deal gives it."""
        player = fields.whole_number(player, "player", 0, self.num_players() - 1)
        redrawn, state = self._past.resampled_cards(player, sampler), self.get_game().new_initial_state()
        for number, action in enumerate(self.history()):
            state.apply_action(self._cards().index(redrawn[number]) if number in redrawn else action)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self._past.following.legal_actions()

    def _apply_action(self, action: int) -> None:
        self._past = self._past.after_draw(self._card(action)) if self._past.unnamed else self._past.after_move(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return self._card(action) if player == pyspiel.PlayerId.CHANCE else self._past.following.describe(action)

    def _cards(self) -> list[str]:
        return list(self._past.following.rules.cards)

    def _card(self, outcome: int) -> str:
        cards = self._cards()
        return cards[fields.whole_number(outcome, "a chance outcome", 0, len(cards) - 1)]

    def __str__(self) -> str:
        return "\n".join(self._past.told_to(range(self.num_players())))


class _Observer:
    def __init__(self, shape: tuple[int, ...], perfect_recall: bool) -> None:
        self._perfect_recall, self._planes = perfect_recall, np.zeros(shape, np.float32)
        self.tensor = None if perfect_recall else self._planes.reshape(-1)
        self.dict = {} if perfect_recall else {"observation": self._planes}

    def set_from(self, state: OpenSpielState, player: int) -> None:
        position = state._past.position
        self._planes[:] = 0 if position is None else position.observe(player)

    def string_from(self, state: OpenSpielState, player: int) -> str:
        if self._perfect_recall:
            return "\n".join([f"seat {player} knows:", *state._past.told_to([player])])
        return "" if state._past.position is None else render.text(state._past.position, seat=player)


pyspiel.register_game(_game_type(zero_sum=True), OpenSpielGame)
