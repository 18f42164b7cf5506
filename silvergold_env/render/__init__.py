"""A game as text or as a picture. Nothing here needs a display or a system font."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from PIL import Image

from silvergold_env.game.game import Game
from silvergold_env.game.options import RENDER_MODES
from silvergold_env.io import fields
from silvergold_env.render.painting import paint
from silvergold_env.render.scene import read_scene
from silvergold_env.render.writing import write

__all__ = ["picture", "render", "text"]


def text(
    game: Game, *, names: Sequence[str] | None = None, seat: int | None = None, highlight: Iterable[int] = ()
) -> str:
    """The game in plain text. The options are those of `picture`."""
    return write(read_scene(game, names, seat, highlight))


def picture(
    game: Game, *, names: Sequence[str] | None = None, seat: int | None = None, highlight: Iterable[int] = ()
) -> Image.Image:
    """The game as an RGB picture, whose size depends on the number of players alone.

    `names` has one for each seat. With `seat`, the other seats' hands lie face down. `highlight` marks cells on the
    island of the player who moved last: take `game.cells(action)` before playing the action.
    """
    return paint(read_scene(game, names, seat, highlight))


def render(game: Game, mode: str | None, **options: Any) -> np.ndarray | str | None:
    """What an environment's `render()` gives in a render mode. `options` are those of `picture`."""
    if mode is None:
        gymnasium.logger.warn(
            "render() was called with no render_mode: make the environment with one of %s", RENDER_MODES
        )
        return None
    mode = fields.choice(mode, "render_mode", RENDER_MODES)
    if mode == "rgb_array":
        return np.array(picture(game, **options))
    page = text(game, **options)
    if mode == "ansi":
        return page
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # users' own names may not fit an old console's
    print(page.encode(encoding, "replace").decode(encoding), end="\n\n", flush=True)
    return None
