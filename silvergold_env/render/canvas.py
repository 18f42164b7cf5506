"""The colours, and a picture to paint them on."""

from PIL import Image

from silvergold_env.render import stencils

# Land is light, sea is middling and a placed shape is dark, so a grey print loses nothing.
PAPER, PANEL, EDGE = "#ffffff", "#f6f7f9", "#d3d8df"
INK, FAINT = "#1d2733", "#66717f"
SEA, WAVE, COAST, LAND, GRID = "#9cc7e0", "#d3e8f4", "#8a7443", "#fdf5dc", "#e6d9b0"
SILVER, GOLD = "#566476", "#f5bd3a"
GAIN, LOSS = "#17703f", "#b3261e"
GOAL_COLOURS = ("#b97800", "#1f8049", "#1f62b5", "#d1541c", "#0b8791", "#6a45b0", "#c42348", "#5c4322")


class Canvas:
    def __init__(self, image: Image.Image) -> None:
        self.image = image

    def fill(self, stencil: Image.Image, x: int, y: int, colour: str) -> None:
        """Paint through a stencil whose top-left corner is at (x, y)."""
        self.image.paste(colour, (x, y), stencil)

    def stamp(self, stencil: Image.Image, x: int, y: int, colour: str) -> None:
        """Paint through a stencil whose centre is at (x, y)."""
        self.fill(stencil, x - stencil.width // 2, y - stencil.height // 2, colour)

    def box(self, x: int, y: int, width: int, height: int, colour: str, radius: int = 8, line: float = 0) -> None:
        self.fill(stencils.box(width, height, radius, line), x, y, colour)

    def text(
        self, text: str, x: int, y: int, size: int, colour: str, align: float = 0, room: int = 999, bold: bool = False
    ) -> int:
        """Write at mid-height y, and return the width. `align` is 0 from x, 0.5 about it and 1 up to it."""
        stencil = stencils.lettering(text, size, room, bold)
        self.fill(stencil, x - round(stencil.width * align), y - stencil.height // 2, colour)
        return stencil.width
