"""Small typed positions, and ways to play games through, for the tests of the game."""

import random

import numpy as np

import silvergold_env as sg
from silvergold_env.game.rules import SYMBOLS

PLAYERS = (1, 2, 3, 4)


def island(drawing):
    """The rows of an island drawn in the top-left corner, with `/` between rows."""
    rows = drawing.split("/")
    return [row.ljust(8, "~") for row in rows + [""] * (8 - len(rows))]


def player(drawing, hand=(), goals=None, strikes=0):
    """A player whose goals are the letters of the drawing, or under `collect` a mapping of cards to numbers."""
    goals = goals or {
        name: drawing.count(mark) for name, mark in zip(SYMBOLS, "abcdefgh", strict=True) if mark in drawing
    }
    return {
        "island": island(drawing),
        "goals": [{"name": name, "number": number} for name, number in goals.items()],
        "hand": [*hand, None, None, None][:3],
        "strikes": strikes,
    }


def position(*players, drawn="I2", deck=("I2",) * 8, to_move=0, **rules):
    rules = {"goal_rule": "cover", "hand_rule": "reserve"} | rules
    return {
        "format": 1,
        "rules": rules,
        "to_move": to_move,
        "drawn": drawn,
        "deck": list(deck),
        "players": list(players),
    }


def typed_game(*players, **options):
    return sg.Game.from_dict(position(*players, **options))


def covering(game, cells, slot=0):
    """The legal action that lays a slot's card on cells such as `"a1 b1"`."""
    wanted = sorted(map(sg.cell_number, cells.split()))
    return next(action for action in game.legal_actions() if action // 512 == slot and game.cells(action) == wanted)


def positions_of(game, seed=0):
    """Play a game out at random. Yields it before each move, and once it is over."""
    chooser = random.Random(seed)
    while not game.is_over:
        yield game
        game.play(chooser.choice(game.legal_actions()))
    yield game


def after(moves, players=2, rules="standard", seed=0):
    """A seeded game after so many random moves, or at its end."""
    game = sg.Game(players, rules, seed)
    for _ in zip(range(moves + 1), positions_of(game, seed), strict=False):
        pass
    return game


def turns(players=2, rules="standard"):
    """The observations and masks of a few turns, from early to late."""
    games = [after(moves, players, rules, seed=moves) for moves in (0, 3, 7, 10, 15, 22)]
    games = [game for game in games if not game.is_over]
    return np.stack([game.observe(game.to_move) for game in games]), np.stack([game.action_mask() for game in games])


def small_rules(goal_rule="cover", **changes):
    """Rules under which even random players often finish, tie and empty the deck."""
    goals = {"star": 1, "moon": 2, "gold": 1} if goal_rule == "cover" else [1, 2]
    deck = {"dot": 8, "I2": 9, "L3": 5, "Y5": 2}
    shapes = {"dot": "#", "Y5": "####/.#.."}
    return sg.Rules(
        goal_rule=goal_rule, shapes=shapes, deck=deck, goals=goals, land=11, first_player="random", **changes
    )
