"""A table world whose states are the cells of a map."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rlplay.arrays import Ints
from rlplay.worlds.model import Model
from rlplay.worlds.table import TableWorld
from rlplay.worlds.world import Board, Change

SYMBOLS = {
    "up": "↑",
    "right": "→",
    "down": "↓",
    "left": "←",
    "up-right": "↗",
    "down-right": "↘",
    "down-left": "↙",
    "up-left": "↖",
    "stay": "•",
    "exit": "×",
}

TileKind = Literal["floor", "wall", "start", "goal", "hole", "cliff"]


@dataclass(frozen=True)
class Tile:
    """How a kind of cell is drawn. What it does is in the world's model."""

    kind: TileKind
    text: str = ""  # such as "G", "+1" or "A"
    colour: str | None = None  # "#rrggbb", where the level chose one


@dataclass(eq=False, kw_only=True)
class GridWorld(TableWorld):
    name: str
    gamma: float
    model: Model
    actions: tuple[str, ...]  # keys of SYMBOLS
    tiles: Sequence[Tile]
    cells: Ints  # [row, column]: an index into `tiles`
    states: Ints  # [row, column]: the state, counting along the rows; -1 where nobody can ever stand
    description: str = ""
    max_steps: int | None = None
    wind: tuple[int, ...] = ()  # by column
    changes: tuple[Change, ...] = ()

    def __post_init__(self) -> None:
        self.kind = "grid"
        self.n_states = self.model.n_states

    @cached_property
    def coordinates(self) -> Ints:
        return np.argwhere(self.states >= 0).astype(np.int32)

    @property
    def action_symbols(self) -> tuple[str, ...]:
        return tuple(SYMBOLS[name] for name in self.action_names)

    def label(self, state: int) -> str:
        row, column = self.coordinates[state].tolist()
        return f"{row},{column}"

    def title(self, state: int) -> str:
        row, column = self.coordinates[state]
        return f"({row},{column})"

    def board(self, state: int) -> Board:
        return Board(self.states)
