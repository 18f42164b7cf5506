"""Smooth-edged masks to paint through. Pillow draws hard edges, so each is drawn large, reduced, and kept."""

import contextlib
import functools

from PIL import Image, ImageDraw, ImageFont

from silvergold_env.engine.bits import SIDE
from silvergold_env.render.glyphs import Outline

_ZOOM = 4
_WIDER_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")


def _blank(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("L", (width * _ZOOM, height * _ZOOM))
    return image, ImageDraw.Draw(image)


@functools.lru_cache(maxsize=128)
def glyph(outline: Outline, size: int) -> Image.Image:
    image, pen = _blank(size, size)
    half = size * _ZOOM / 2
    pen.polygon([(half + x * half, half + y * half) for x, y in outline], 255)
    return image.reduce(_ZOOM)


@functools.lru_cache(maxsize=128)
def box(width: int, height: int, radius: int, line: float = 0) -> Image.Image:
    """A rounded rectangle: filled, or only its edge if `line` is a width."""
    image, pen = _blank(width, height)
    corners = (0, 0, image.width - 1, image.height - 1)
    pen.rounded_rectangle(corners, radius * _ZOOM, None if line else 255, 255, round(line * _ZOOM))
    return image.reduce(_ZOOM)


@functools.lru_cache(maxsize=512)
def piece(cells: tuple[int, ...], size: int, inset: float, radius: float) -> Image.Image:
    """Cells of `size` pixels as one piece with rounded corners, `inset` pixels within their outline."""
    image, pen = _blank((max(cell % SIDE for cell in cells) + 1) * size, (max(cells) // SIDE + 1) * size)
    spots = {divmod(cell, SIDE) for cell in cells}
    for row, column in spots:
        for down, right in ((0, 0), (0, 1), (1, 0), (1, 1)):
            if {(row + down, column), (row, column + right), (row + down, column + right)} <= spots:
                near = (round((edge * size + inset) * _ZOOM) for edge in (column, row))
                far = (round((edge * size - inset) * _ZOOM) - 1 for edge in (column + right + 1, row + down + 1))
                pen.rounded_rectangle([*near, *far], round(radius * _ZOOM), 255)
    return image.reduce(_ZOOM)


@functools.lru_cache(maxsize=32)
def stroke(points: Outline, size: int, line: float) -> Image.Image:
    """A line through points of a square from -1 to 1."""
    image, pen = _blank(size, size)
    half = size * _ZOOM / 2
    pen.line([(half + x * half, half + y * half) for x, y in points], 255, round(line * _ZOOM), joint="curve")
    return image.reduce(_ZOOM)


@functools.cache
def _font(size: int, ascii_only: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font, which has little but ASCII. Other names get a system font if there is one."""
    for name in () if ascii_only else _WIDER_FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


@functools.lru_cache(maxsize=2048)
def lettering(text: str, size: int, room: int, bold: bool) -> Image.Image:
    """A line of text, its capitals centred in the height, cut short if it is wider than `room`."""
    font, text = _font(size * _ZOOM, text.isascii()), text[:room]
    while len(text) > 3 and font.getlength(text) > room * _ZOOM:
        text = text[:-4] + "..."
    image, pen = _blank(int(font.getlength(text)) // _ZOOM + 3, size * 2)
    weight = round(size * _ZOOM / 45) if bold else 0
    pen.text((_ZOOM, size * _ZOOM * 1.35), text, 255, font, "ls", stroke_width=weight)
    return image.reduce(_ZOOM)
