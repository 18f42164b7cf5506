"""Observations and masks as the placement network reads them. Everything is computed from the observation.

Only the allowed moves are listed, about 50 a turn. None of it depends on the number of players, on the seat, or on
which way up the island lies.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from silvergold_agents.features.counts import (
    COUNTS,
    OUTLOOK,
    SCORE,
    SURVEY,
    USUAL_SIZES,
    count_cards,
    points_in_reach,
    survey_moves,
    survey_rival,
    survey_seat,
)
from silvergold_agents.features.move_list import is_last_move, read_turn, workspace
from silvergold_agents.features.patterns import RING_CLASSES, RING_PATTERNS, ring_pattern
from silvergold_agents.features.placement_details import DETAIL_ROWS, DETAIL_SLOTS, write_changes, write_details
from silvergold_agents.interface import read_turns, refuse_empty_masks
from silvergold_env.engine.bits import (
    CELLS,
    Board,
    lowest_cell,
    moved_down,
    moved_left,
    moved_right,
    moved_up,
    without_lowest,
)
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.engine.masks import read_mask, write_mask
from silvergold_env.engine.observation.versions import read_observation
from silvergold_env.engine.rewards import full_score
from silvergold_env.engine.state import (
    ACTIONS,
    GOAL_RULES,
    HAND_RULES,
    HAND_SIZE,
    MAX_PLAYERS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    POSES,
    STRIKE,
    Record,
)
from silvergold_env.engine.turn import find_moves
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules
from silvergold_env.io import fields

# A game's facts: the mover's outlook, the strongest rival's, and then these.
_RUNS = (1, 1, 1, 1, 1, 1, MAX_PLAYERS, len(GOAL_RULES), len(HAND_RULES), MAX_SHAPES, MAX_SHAPES, MAX_SHAPES)
(
    _LEAD,
    _LEAD_IN_REACH,
    _DECK,
    _TURNS_LEFT,
    _LAST_ROUND,
    _LAST_MOVE,
    _PLAYERS,
    _GOAL_RULE,
    _HAND_RULE,
    _UNSEEN,
    _HAND,
    _DRAWN,
    GAME_FACTS,
) = (2 * OUTLOOK + sum(_RUNS[:index]) for index in range(len(_RUNS) + 1))
LASTING_FACTS = np.ones(GAME_FACTS, np.float32)  # 0 for those that a move outdates without saying how
LASTING_FACTS[[_LEAD, _LEAD_IN_REACH]] = LASTING_FACTS[_DRAWN:] = 0

# A move's keys are rows of one table: a card from the drawn slot, from the hand, the strike, then each pattern that
# the move makes, and then, negated, each pattern that it unmakes.
_STRIKE_KEY = 2 * MAX_SHAPES
CARD_KEYS = _STRIKE_KEY + 1
_PATTERN_CLASSES = {
    "symmetric": RING_CLASSES,
    "plain": np.arange(RING_PATTERNS, dtype=np.int32),
    "none": np.zeros(RING_PATTERNS, np.int32),
}


@dataclasses.dataclass(frozen=True)
class Settings:
    """The size and the inputs of a placement network."""

    width: int = 32  # of a move's vector; a multiple of 32
    game_width: int = 64
    critic_width: int = 64  # a multiple of 32
    trunk_layers: int = 0  # residual 3x3 layers over the island
    patterns: str = "symmetric"  # the 3x3 surroundings of cells: shared over the eight symmetries, `plain`, or `none`
    coverage: bool = True  # the counts that ask which cards could cover which cells
    details: bool = False  # a closer look at each wanted cell and each goal

    def __post_init__(self) -> None:
        vars(self).update(
            width=fields.whole_number(self.width, "width", WIDTH, 1024),
            game_width=fields.whole_number(self.game_width, "game_width", 1, 4096),
            critic_width=fields.whole_number(self.critic_width, "critic_width", WIDTH, 1024),
            trunk_layers=fields.whole_number(self.trunk_layers, "trunk_layers", 0, 16),
            patterns=fields.choice(self.patterns, "patterns", _PATTERN_CLASSES),
            coverage=fields.truth(self.coverage, "coverage"),
            details=fields.truth(self.details, "details"),
        )
        for key in ("width", "critic_width"):
            if getattr(self, key) % WIDTH:
                raise ValueError(f"{key} must be a multiple of {WIDTH}, not {getattr(self, key)}")

    @property
    def ring_count(self) -> int:
        return int(_PATTERN_CLASSES[self.patterns].max()) + 1

    @property
    def pattern_count(self) -> int:
        """The rows of a table of patterns: the 3x3 ones, and then the details."""
        return self.ring_count + DETAIL_ROWS * self.details

    @property
    def move_scale(self) -> np.ndarray:
        used = [self.coverage or not count.from_cards for count in COUNTS]
        return np.array([used / count.usual_change for used, count in zip(used, COUNTS, strict=True)], np.float32)

    @property
    def game_scale(self) -> np.ndarray:
        used = self.move_scale != 0
        return np.concatenate([used, used, np.ones(GAME_FACTS - 2 * OUTLOOK)]).astype(np.float32)


class Inputs(NamedTuple):
    """The inputs for n games with m moves in all."""

    game_facts: np.ndarray  # (n, GAME_FACTS)
    cell_patterns: np.ndarray  # (n, 64); 0 where the cell is not free
    details: np.ndarray  # (n, DETAIL_SLOTS), or (n, 0) without that setting; 0 in an empty slot
    first_move: np.ndarray  # (n + 1,)
    actions: np.ndarray  # (m,)
    cells: np.ndarray  # (m,) boards
    changes: np.ndarray  # (m, OUTLOOK): how each move changes the mover's outlook
    first_key: np.ndarray  # (m + 1,)
    keys: np.ndarray

    @property
    def game_of_move(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.game_facts)), np.diff(self.first_move))

    def own_game(self) -> tuple[np.ndarray, np.ndarray]:
        """For each move, a bag that holds its game."""
        return self.game_of_move.astype(np.int32), np.arange(len(self.actions) + 1)

    def all_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """For each game, a bag of its cells' patterns and its details."""
        kept = np.hstack([np.ones(self.cell_patterns.shape, bool), self.details != 0])
        return np.hstack([self.cell_patterns, self.details])[kept], np.concatenate([[0], kept.sum(axis=1).cumsum()])

    def with_only(self, moves: np.ndarray) -> "Inputs":
        """The inputs with only these moves, which are in ascending order."""
        if len(moves) and not (moves[0] >= 0 and moves[-1] < len(self.actions) and (moves[1:] >= moves[:-1]).all()):
            raise ValueError(f"moves must be in ascending order, from 0 to {len(self.actions) - 1}")
        lengths = self.first_key[moves + 1] - self.first_key[moves]
        first_key = np.concatenate([[0], np.cumsum(lengths)])
        keys = self.keys[np.repeat(self.first_key[moves] - first_key[:-1], lengths) + np.arange(first_key[-1])]
        chosen = self.actions[moves], self.cells[moves], self.changes[moves]
        games = self.game_facts, self.cell_patterns, self.details, np.searchsorted(moves, self.first_move)
        return Inputs(*games, *chosen, first_key, keys)

    def covered_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Bags of the cells that each move covers, numbered through all the games."""
        move, cell = np.nonzero(np.unpackbits(self.cells.view(np.uint8), bitorder="little").reshape(-1, CELLS))
        starts = np.concatenate([[0], np.cumsum(np.bitwise_count(self.cells), dtype=np.int64)])
        return (self.game_of_move[move] * CELLS + cell).astype(np.int32), starts


@routine
def _drop_empty_seats(game: Record) -> None:
    """Tables of several sizes are trained together by padding the smaller ones with seats that have no goals."""
    while game.players > 1 and full_score(game.seats[game.players - 1]) == 0:
        game.players -= 1


@routine
def _write_facts(game: Record, cards: Record, now: Record, other: Record, facts: np.ndarray) -> None:
    """`now` is the survey of the mover, and `other` one to work in."""
    for index in range(GAME_FACTS):
        facts[index] = now.counts[index, 0] / USUAL_SIZES[index] if index < OUTLOOK else 0.0
    rival = survey_rival(game, cards, other)
    if rival != NOBODY:
        for index in range(OUTLOOK):
            facts[OUTLOOK + index] = other.counts[index, 0] / USUAL_SIZES[index]
        facts[_LEAD] = np.tanh((now.counts[SCORE, 0] - other.counts[SCORE, 0]) / 16)
        lead_in_reach = points_in_reach(game.seats[0], now, 0) - points_in_reach(game.seats[rival], other, 0)
        facts[_LEAD_IN_REACH] = np.tanh(lead_in_reach / 8)
    facts[_DECK] = game.deck_size / 25
    facts[_TURNS_LEFT] = min(game.deck_size // game.players, 8) / 4
    facts[_LAST_ROUND] = game.finisher != NOBODY
    facts[_LAST_MOVE] = is_last_move(game)
    facts[_PLAYERS + game.players - 1] = facts[_GOAL_RULE + game.goal_rule] = facts[_HAND_RULE + game.hand_rule] = 1.0
    facts[_DRAWN + max(game.drawn, 0)] = 1.0
    for card in range(MAX_SHAPES):
        facts[_UNSEEN + card] = now.unseen[card] / 4
    for place in range(HAND_SIZE):
        card = game.seats[0].hand[place]
        if card != NO_CARD:
            facts[_HAND + card] += 1.0


@routine
def _around(cells: Board) -> Board:
    rows = cells | moved_left(cells) | moved_right(cells)
    return rows | moved_up(rows) | moved_down(rows)


@routine
def _write_pattern_keys(
    boards: tuple[Board, Board, Board], classes: np.ndarray, before: np.ndarray, unmade: int, keys: np.ndarray, key: int
) -> int:
    """Write the keys of the patterns that change when `changed` cells do, and return the place of the next key."""
    free, wanted, changed = boards
    near = _around(changed) & (free | changed)
    while near:
        keys[key] = unmade + before[lowest_cell(near)]
        key += 1
        near = without_lowest(near)
    near = _around(changed) & free
    while near:
        keys[key] = CARD_KEYS + classes[ring_pattern(free, wanted, lowest_cell(near))]
        key += 1
        near = without_lowest(near)
    return key


@kernel
def _write_inputs(
    observations: np.ndarray,
    masks: np.ndarray,
    card_tables: np.ndarray,
    classes: np.ndarray,
    sizes: tuple[int, int],
    games: np.ndarray,
    lists: np.ndarray,
    facts: np.ndarray,
    cell_patterns: np.ndarray,
    details: np.ndarray,
    first_move: np.ndarray,
    actions: np.ndarray,
    cells: np.ndarray,
    changes: np.ndarray,
    first_key: np.ndarray,
    keys: np.ndarray,
) -> int:
    game, moves, cards = games[0], lists[0], card_tables[0]
    rings, patterns = sizes
    before, later = scratch(DETAIL_SLOTS, np.int32), scratch(DETAIL_SLOTS, np.int32)
    now, after = scratch(1, SURVEY)[0], scratch(1, SURVEY)[0]
    key = 0
    for index in range(len(masks)):
        read_turn(observations[index], masks[index], cards, game, moves)
        _drop_empty_seats(game)
        count_cards(game, now)
        count_cards(game, after)
        survey_seat(game, widened(0), cards, now)
        _write_facts(game, cards, now, after, facts[index])
        free, wanted = game.seats[0].free, now.wanted[0]
        rest = free
        while rest:
            cell_patterns[index, lowest_cell(rest)] = classes[ring_pattern(free, wanted, lowest_cell(rest))]
            rest = without_lowest(rest)
        if patterns > rings:
            for slot in range(DETAIL_SLOTS):
                before[slot] = 0
            write_details(game, free, now, widened(0), before)
            for slot in range(DETAIL_SLOTS):
                details[index, slot] = rings + before[slot] if before[slot] else 0
        for start in range(0, moves.count, LANES):
            survey_moves(game, cards, moves, start, after)
            for lane in range(min(LANES, moves.count - start)):
                row, at = first_move[index] + start + lane, start + lane
                actions[row], cells[row], first_key[row] = moves.action[at], moves.cells[at], key
                for count in range(OUTLOOK):
                    changes[row, count] = after.counts[count, lane] - now.counts[count, 0]
                keys[key] = (
                    _STRIKE_KEY if moves.card[at] == NO_CARD else moves.card[at] + MAX_SHAPES * moves.from_hand[at]
                )
                key += 1
                if rings > 1:
                    boards = free & ~cells[row], after.wanted[lane], (cells[row] & free) | (wanted ^ after.wanted[lane])
                    key = _write_pattern_keys(boards, classes, cell_patterns[index], CARD_KEYS + patterns, keys, key)
                if patterns > rings:
                    write_details(game, free & ~cells[row], after, lane, later)
                    rows = CARD_KEYS + rings, CARD_KEYS + patterns + rings
                    key = write_changes(before, later, (wanted, after.wanted[lane]), rows, keys, key)
    first_key[len(actions)] = key
    return key


@kernel
def _count_moves(masks: np.ndarray, counts: np.ndarray) -> None:
    actions = scratch(ACTIONS, np.int16)
    for index in range(len(masks)):
        counts[index] = read_mask(masks[index], actions)


@kernel
def _write_masks(observations: np.ndarray, cards: np.ndarray, game: np.ndarray, masks: np.ndarray) -> None:
    positions = scratch(POSES, np.uint64)
    for index in range(len(masks)):
        read_observation(observations[index], cards[0], game[0])
        game[0].to_move = 0
        write_mask(positions, find_moves(game[0], cards[0], positions), masks[index])
        masks[index, STRIKE] |= game[0].drawn == NO_CARD


def masks_of(observations: np.ndarray, rules: Rules) -> np.ndarray:
    """The observer's legal moves, for callers that have no mask; only the strike if the game is over."""
    observations, masks = read_turns(observations, np.empty((len(observations), ACTIONS), np.int8))
    _write_masks(observations, card_table(rules), workspace()[0], masks)
    return masks


def encode(observations: np.ndarray, masks: np.ndarray, rules: Rules, settings: Settings) -> Inputs:
    observations, masks = read_turns(observations, masks)
    games = len(masks)
    first_move = np.zeros(games + 1, np.int64)
    _count_moves(masks, first_move[1:])
    refuse_empty_masks(first_move[1:])
    moves = int(np.cumsum(first_move, out=first_move)[-1])
    slots = DETAIL_SLOTS * settings.details
    inputs = Inputs(
        np.empty((games, GAME_FACTS), np.float32),
        np.zeros((games, CELLS), np.int32),
        np.empty((games, slots), np.int32),
        first_move,
        np.empty(moves, np.int64),
        np.empty(moves, np.uint64),
        np.empty((moves, OUTLOOK), np.float32),
        np.empty(moves + 1, np.int64),
        np.empty(moves * (2 + 2 * CELLS + 2 * slots), np.int32),
    )
    classes, sizes = _PATTERN_CLASSES[settings.patterns], (settings.ring_count, settings.pattern_count)
    keys = _write_inputs(observations, masks, card_table(rules), classes, sizes, *workspace(), *inputs)
    return inputs._replace(keys=inputs.keys[:keys])
