"""What the free land looks like. Each function takes one board, or lanes of eight."""

from silvergold_env.engine.bits import Board, beside, moved_down, moved_left, moved_right, moved_up
from silvergold_env.engine.jit.compiler import routine
from silvergold_env.engine.jit.simd import Int64x8, count_each
from silvergold_env.engine.state import MAX_SHAPES, Record


@routine
def isolated(free: Board) -> Board:
    return free & ~beside(free)


@routine
def beside_two(board: Board) -> Board:
    """The cells that share edges with at least two cells of the board."""
    up, down, left, right = moved_up(board), moved_down(board), moved_left(board), moved_right(board)
    return (up & down) | (left & right) | ((up | down) & (left | right))


@routine
def dead_ends(free: Board) -> Board:
    """The free cells with exactly one free neighbour."""
    return free & beside(free) & ~beside_two(free)


@routine
def perimeter(boards: Int64x8) -> Int64x8:
    """Half the length of the border: each row and column of cells has two ends."""
    return count_each(boards & ~moved_left(boards)) + count_each(boards & ~moved_up(boards))


@routine
def single_cell_card_remains(game: Record, cards: Record) -> bool:
    """Users' rules may have a card of one cell, and then an isolated cell is not lost."""
    remains = False
    for card in range(MAX_SHAPES):
        remains |= (cards.size[card] == 1) & (game.hidden[card] > 0)
    return remains
