"""A saved game as an animated GIF."""

import io

from PIL import Image

from silvergold_app.seating import display_names, seats_of
from silvergold_env import Replay
from silvergold_env.io import files
from silvergold_env.render import picture

_MOVE_MS, _END_MS = 700, 3500


def write_gif(replay: Replay, path: files.PathLike, seat: int | None = None) -> None:
    """A frame for the deal and for each move. With `seat`, the other hands lie face down."""
    names, positions = display_names(seats_of(replay)), list(replay.positions())
    marked = [[], *(game.cells(action) for game, action in zip(positions, replay.actions, strict=False))]
    frames = [
        picture(game, names=names, seat=seat, highlight=cells) for game, cells in zip(positions, marked, strict=True)
    ]
    palette = _shared_palette(frames)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    gif = io.BytesIO()
    durations = [_MOVE_MS] * len(others) + [_END_MS]
    first.save(gif, "GIF", save_all=True, append_images=others, duration=durations if others else _END_MS, loop=0)
    files.write_atomically(path, gif.getvalue())


def _shared_palette(frames: list[Image.Image]) -> Image.Image:
    """With one palette nothing flickers, and each frame need store only what changed."""
    samples = frames[0], frames[len(frames) // 2], frames[-1]
    sheet = Image.new("RGB", (frames[0].width, frames[0].height * len(samples)))
    for row, frame in enumerate(samples):
        sheet.paste(frame, (0, row * frame.height))
    return sheet.quantize(255, Image.Quantize.MAXCOVERAGE)  # the last colour is left for "unchanged"
