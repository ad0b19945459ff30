"""Where a move ends, for many cells at once."""

from functools import cached_property

import numpy as np

from rlplay.arrays import Bools, Ints

# As (rows down, columns right), in the order of the actions.
MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
_CLOCKWISE = ("up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left")


def sides(move: str, moves: int) -> tuple[str, str]:
    """The nearest available direction on each side, which is where a slip goes."""
    if move == "stay":
        return move, move
    turn, at = (2 if moves == 4 else 1), _CLOCKWISE.index(move)
    return _CLOCKWISE[at - turn], _CLOCKWISE[(at + turn) % 8]


class Terrain:
    def __init__(self, walls: Bools, wind: tuple[int, ...]) -> None:
        self.walls = walls
        self.height, self.width = walls.shape
        self.wind = np.array(wind, np.int32) if any(wind) else None

    def landing(self, cell: Ints, move: str) -> tuple[Ints, Bools]:
        """The cell reached from each cell, counting along the rows, and whether the move was blocked."""
        row, column = np.divmod(cell, self.width)
        down, right = MOVES[move]
        to_row = np.clip(row + down, 0, self.height - 1)
        to_column = np.clip(column + right, 0, self.width - 1)
        if self.wind is None:
            free = (to_row == row + down) & (to_column == column + right) & ~self.walls[to_row, to_column]
            return np.where(free, to_row * self.width + to_column, cell), ~free & (move != "stay")

        push = self.wind[column]
        top, bottom = self._headroom
        blown = np.clip(row + down - push, top[row, to_column], bottom[row, to_column])
        to_row = np.where(push != 0, blown, to_row)
        landed = np.where(self.walls[to_row, to_column], cell, to_row * self.width + to_column)
        # Walking against a wind of equal strength goes nowhere, but hits nothing.
        return landed, (landed == cell) & ((push != down) | (right != 0)) & (move != "stay")

    @cached_property
    def _headroom(self) -> tuple[Ints, Ints]:
        """[row, column]: the highest and the lowest row that wind can reach before a wall or the edge."""

        def highest(walls: Bools) -> Ints:
            below_wall = np.zeros(walls.shape, np.int32)
            below_wall[1:] = np.where(walls[:-1], np.arange(1, self.height)[:, None], 0)
            return np.maximum.accumulate(below_wall)

        return highest(self.walls), self.height - 1 - highest(self.walls[::-1])[::-1]
