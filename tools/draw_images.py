"""Draws the pictures of the rules page and the README: `python tools/draw_images.py`."""

from pathlib import Path

from PIL import Image

import silvergold_agents
import silvergold_env as sg
from silvergold_env import render
from silvergold_env.game.shapes import oriented
from silvergold_env.render import island
from silvergold_env.render.canvas import EDGE, FAINT, GAIN, INK, LOSS, PANEL, Canvas
from silvergold_env.render.painting import paint_shape
from silvergold_env.render.scene import read_scene

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def self_play(moves: int, players: int, rules: str, seed: int) -> tuple[sg.Game, list[int]]:
    """A game after so many moves of the heuristic, and the cells of the last one."""
    game, agent, cells = sg.Game(players, rules, seed), silvergold_agents.load("heuristic", players, rules), []
    for _ in range(moves):
        action = agent.act(game.observe(game.to_move)[None], game.action_mask()[None])[0]
        cells = game.cells(action)
        game.play(action)
    return game, cells


def mid_game(moves: int, rules: str, seed: int) -> Image.Image:
    game, cells = self_play(moves, 2, rules, seed)
    return render.picture(game, highlight=cells)


def row_of_cards(cards: list[tuple[str, str, str]]) -> Image.Image:
    """Cards from their drawings, titles and notes."""
    canvas = Canvas(Image.new("RGB", (len(cards) * 88 + 10, 140), PANEL))
    for index, (drawing, title, note) in enumerate(cards):
        left = 10 + index * 88
        canvas.box(left, 10, 78, 96, "white")
        canvas.box(left, 10, 78, 96, EDGE, line=1)
        paint_shape(canvas, drawing, left + 40, 48, room=64, largest=16)
        canvas.text(title, left + 39, 91, 15, INK, align=0.5)
        canvas.text(note, left + 39, 122, 14, FAINT, align=0.5)
    return canvas.image


def deck() -> Image.Image:
    rules = sg.Rules()
    return row_of_cards([(rules.cards[name], name, f"{copies} cards") for name, copies in rules.deck.items()])


def orientations() -> Image.Image:
    grids = [oriented(sg.Rules().cards["L4"], orientation) for orientation in range(8)]
    drawings = ["/".join("".join(".#"[int(cell)] for cell in row) for row in grid) for grid in grids]
    return row_of_cards([(drawing, str(n), "mirrored" if n >= 4 else "") for n, drawing in enumerate(drawings)])


def placements() -> Image.Image:
    """One card laid legally, and in each of the three ways that are not."""
    game, _ = self_play(2, 1, "rulebook", seed=7)
    examples: dict[str, tuple[str, list[int]]] = {}
    for action in range(64):
        objection = game.objection(action)
        kind, text = objection[:2] if objection else ("legal", "legal")
        examples.setdefault(kind, (text, game.cells(action)))
    kinds, step = ("legal", "not_touching", "covers_sea", "overlaps"), island.SIZE + 32
    canvas = Canvas(Image.new("RGB", (len(kinds) * step + 16, step + 40), PANEL))
    for index, kind in enumerate(kinds):
        text, cells = examples[kind]
        left = 28 + index * step
        canvas.image.paste(island.paint_island(read_scene(game, None, None, cells).seats[0]), (left, 28))
        island.paint_coordinates(canvas, left, 28)
        colour = GAIN if kind == "legal" else LOSS
        canvas.text(text, left + island.SIZE // 2, step + 18, 21, colour, align=0.5)
    return canvas.image


def turn() -> Image.Image:
    """The first move of a solo game that earns a card: before it, and after it."""
    for moves in range(1, 12):
        (before, _), (after, cells) = (self_play(count, 1, "standard", seed=7) for count in (moves, moves + 1))
        if before.deck_size - after.deck_size > 1 and before.hand(0) != after.hand(0):
            left, right = render.picture(before), render.picture(after, highlight=cells)
            both = Image.new("RGB", (2 * left.width, left.height))
            both.paste(left)
            both.paste(right, (left.width, 0))
            return both
    raise ValueError("no move of this game earns a card: choose another seed")


if __name__ == "__main__":
    images = {
        "game": mid_game(21, "standard", seed=7),
        "collect": mid_game(11, "collect", seed=3),
        "deck": deck(),
        "orientations": orientations(),
        "placements": placements(),
        "turn": turn(),
    }
    for name, image in images.items():
        image.save(FOLDER / f"{name}.png", optimize=True)
