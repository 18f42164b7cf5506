"""What a search needs of a batch: copying games, rebuilding them from observations, and determinizing them."""

from typing import Any

import numpy as np

from silvergold_env.engine.bits import EMPTY, count, holds, only
from silvergold_env.engine.deal import deal_unseen
from silvergold_env.engine.jit.compiler import inlined, kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.kernels.many_games import NO_GAME, show_mover
from silvergold_env.engine.observation.versions import read_observation, write_observation
from silvergold_env.engine.rng import stream
from silvergold_env.engine.state import (
    COVER,
    GAME,
    HAND_SIZE,
    MAX_CARDS,
    MAX_GOALS,
    MAX_PLAYERS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    PLAYER,
    Record,
)
from silvergold_env.engine.turn import is_over, open_goals


def _bytes_of(record: Any, names: list[str], start: int = 0) -> list[int]:
    return [start + record.fields[name][1] + byte for name in names for byte in range(record[name].itemsize)]


def _key_bytes(players: int) -> np.ndarray:
    """The bytes of a record that make its key, the deck's last. What only pictures and names need is left out."""
    shared = [name for name in GAME.names or () if name not in ("dealt", "seats", "deck")]
    own = [name for name in PLAYER.names or () if name not in ("joined_right", "joined_down")]
    seats = _bytes_of(GAME, ["seats"])[:: PLAYER.itemsize][:players]
    of_seats = [byte for start in seats for byte in _bytes_of(PLAYER, own, start)]
    return np.array(_bytes_of(GAME, shared) + of_seats + _bytes_of(GAME, ["deck"]))


KEY_BYTES = {players: _key_bytes(players) for players in range(1, MAX_PLAYERS + 1)}


@kernel
def gather_games(
    source: tuple, rows: np.ndarray, target: tuple, at: np.ndarray, cards: np.ndarray, shown: tuple
) -> None:
    """Copy each game with the results of its last step. The source and the target must not share memory."""
    games, finished, rewards, done, final_scores = source
    to_games, to_finished, to_rewards, to_done, to_final_scores = target
    observations, masks, to_move = shown
    for index in range(len(rows)):
        row, place = rows[index], at[index]
        to_games[place], to_done[place], to_move[place] = games[row], done[row], games[row].to_move
        if done[row]:
            to_finished[place] = finished[row]
        for seat in range(rewards.shape[1]):
            to_rewards[place, seat], to_final_scores[place, seat] = rewards[row, seat], final_scores[row, seat]
        show_mover(games[row], cards[0], observations[place], masks[place])


@routine
def _trade_hands(one: Record, other: Record) -> None:
    for place_in_hand in range(HAND_SIZE):
        one.hand[place_in_hand], other.hand[place_in_hand] = other.hand[place_in_hand], one.hand[place_in_hand]


@routine
def _determinize(game: Record, seat: int, seed: Any, index: int) -> None:
    rng = scratch(1, np.uint64)
    rng[0] = stream(seed, index)
    _trade_hands(game.seats[0], game.seats[seat])  # `deal_unseen` keeps the hand of seat 0
    deal_unseen(rng, game)
    _trade_hands(game.seats[0], game.seats[seat])


@kernel
def determinize_games(games: np.ndarray, seats: np.ndarray, seed: Any) -> None:
    for index in range(len(games)):
        _determinize(games[index], seats[index], seed, index)


@inlined
def _goals_could_occur(player: Record, goal_rule: int, cards: Record) -> bool:
    possible = player.land != EMPTY and player.number[0] > 0
    taken = EMPTY  # the cells, or the cards, of the earlier goals
    for goal in range(MAX_GOALS):
        number, symbols, card = player.number[goal], player.symbols[goal], widened(player.goal_card[goal])
        possible &= goal == 0 or number == 0 or player.number[goal - 1] > 0
        if goal_rule == COVER:
            possible &= card == NO_CARD and symbols & taken == EMPTY and count(symbols) == number
            possible &= count(symbols & ~player.free) == player.progress[goal]
            taken |= symbols
        elif card == NO_CARD:
            possible &= symbols == EMPTY and number == 0
        else:
            possible &= symbols == EMPTY and number > 0 and cards.size[card] > 0 and not holds(taken, card)
            taken |= only(card)
    return possible


@inlined
def _could_occur(game: Record, cards: Record) -> bool:
    if is_over(game):
        possible = game.deck_size == 0 or game.finisher == (game.to_move + 1) % game.players
    else:
        possible = cards.size[game.drawn] > 0 and game.finisher != game.to_move
    in_play = widened(not is_over(game))  # the drawn card
    for card in range(MAX_SHAPES):
        possible &= cards.size[card] > 0 or game.hidden[card] == 0
        in_play += game.hidden[card]
    for seat in range(game.players):
        possible &= _goals_could_occur(game.seats[seat], game.goal_rule, cards)
        possible &= game.finisher != NOBODY if open_goals(game.seats[seat]) == 0 else game.finisher != seat
    return possible and in_play <= MAX_CARDS


@kernel
def could_occur(game: np.ndarray, cards: np.ndarray) -> bool:
    """Whether a record would pass as a typed position."""
    return _could_occur(game[0], cards[0])


@inlined
def _are_equal(planes: np.ndarray, others: np.ndarray) -> bool:
    differences = 0
    for cell in range(np.uint64(planes.size)):  # with no early exit, the loop becomes SIMD
        differences |= planes.flat[cell] ^ others.flat[cell]
    return differences == 0


@kernel
def rebuild_games(
    given: np.ndarray, seed: Any, cards: np.ndarray, setup: np.ndarray, games: np.ndarray, spare: np.ndarray
) -> int:
    """Rebuild the games, up to the first whose planes no game in progress gives. `spare` is one observation's room."""
    for index in range(len(games)):
        game = games[index]
        read_observation(given[index], cards[0], game)
        _determinize(game, widened(0), seed, index)
        write_observation(game, cards[0], widened(0), spare)
        has_rules = game.goal_rule == setup[0].goal_rule and game.hand_rule == setup[0].hand_rule
        if is_over(game) or not (has_rules and _are_equal(given[index], spare) and _could_occur(game, cards[0])):
            return index
    return NO_GAME
