import pytest

from silvergold_app.orientations import orientations
from silvergold_env.game.shapes import SHAPES


@pytest.mark.parametrize("drawing", SHAPES.values())
def test_turning_and_mirroring_act_on_the_shape_as_it_lies(drawing):
    for shape in (every := orientations(drawing)).values():
        squares = [divmod(cell, 8) for cell in shape.cells]
        assert every[shape.turned].cells == sorted(column * 8 + shape.height - 1 - row for row, column in squares)
        assert every[shape.mirrored].cells == sorted(row * 8 + shape.width - 1 - column for row, column in squares)
