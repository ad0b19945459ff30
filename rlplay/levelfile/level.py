"""A grid level as its author wrote it: the form between text and world, which an editor can change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from typing import Any, Literal

import numpy as np

from rlplay.arrays import Ints
from rlplay.worlds.grid import TileKind

Tiles = Mapping[str, "TileRule"]  # by symbol


@dataclass(frozen=True, eq=False)
class Map:
    symbols: tuple[str, ...]  # each in use, as written: ".", "S", "+1"; "" for a blank cell
    cells: Ints  # [row, column]: an index into `symbols`

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Map":
        """From rows of equal length."""
        written = dict.fromkeys(chain.from_iterable(rows))
        symbols = {symbol: i for i, symbol in enumerate(dict.fromkeys(map(str.strip, written)))}
        index = {cell: symbols[cell.strip()] for cell in written}
        cells = np.fromiter(map(index.__getitem__, chain.from_iterable(rows)), np.int32)
        return cls(tuple(symbols), cells.reshape(len(rows), -1))

    @cached_property
    def _first_cells(self) -> Ints:
        return np.unique(self.cells, return_index=True)[1]

    def first(self, index: int) -> tuple[int, int]:
        """The row and column at which `symbols[index]` first appears."""
        return divmod(int(self._first_cells[index]), int(self.cells.shape[1]))

    @classmethod
    def using(cls, symbols: Sequence[str], cells: Ints) -> "Map":
        """From indices into `symbols`, some of which may be unused."""
        used = np.zeros(len(symbols), np.bool_)
        used[cells] = True
        if not used.all():
            cells = (np.cumsum(used, dtype=np.int32) - 1)[cells]
        return cls(tuple(compress(symbols, used)), cells)

    def at(self, cell: tuple[int, int]) -> str:
        return self.symbols[int(self.cells[cell])]

    def same_as(self, other: "Map") -> bool:
        if set(self.symbols) != set(other.symbols):
            return False
        index = {symbol: i for i, symbol in enumerate(other.symbols)}
        return np.array_equal(np.array([index[symbol] for symbol in self.symbols])[self.cells], other.cells)

    def rows(self) -> list[list[str]]:
        rows: list[list[str]] = np.array(self.symbols, object)[self.cells].tolist()
        return rows


@dataclass(frozen=True)
class TileRule:
    """A `[tiles.X]` table. What is None comes from the symbol's usual meaning and the family."""

    kind: TileKind | None = None
    reward: float | None = None
    ends: bool | None = None
    slip: float | None = None
    jump: str | None = None
    colour: str | None = None

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Rules:
    """Every rule of a grid, with nothing left to a default."""

    gamma: float
    step_reward: float
    bump_reward: float
    slip: float
    payoff: Literal["entry", "exit"] = "entry"
    moves: int = 4
    wind: tuple[int, ...] = ()
    max_steps: int | None = None


@dataclass(frozen=True)
class Shift:
    """A `[[change]]` table: what is different from `step` on."""

    step: int
    map: Map | None = None
    rules: Mapping[str, Any] = field(default_factory=dict)  # fields of Rules
    tiles: Tiles = field(default_factory=dict)


@dataclass(frozen=True)
class GridLevel:
    name: str
    map: Map
    rules: Mapping[str, Any] = field(default_factory=dict)  # the fields of Rules that the author gave
    tiles: Tiles = field(default_factory=dict)
    changes: tuple[Shift, ...] = ()  # by rising step; each builds on those before it
    description: str = ""

    def same_as(self, other: "GridLevel") -> bool:
        mine, theirs = self.stages(), other.stages()
        return [change.step for change in self.changes] == [change.step for change in other.changes] and all(
            a.map.same_as(b.map) and replace(a, map=b.map) == b for a, b in zip(mine, theirs, strict=True)
        )

    def stages(self) -> list["GridLevel"]:
        """The level at step 0 and after each change, each as a level without changes."""
        stages = [replace(self, changes=())]
        for change in self.changes:
            last = stages[-1]
            tiles = dict(last.tiles)
            for symbol, rule in change.tiles.items():
                tiles[symbol] = rule if rule.kind else replace(tiles.get(symbol, rule), **rule.given())
            rules = {**last.rules, **change.rules}
            stages.append(replace(last, map=change.map or last.map, rules=rules, tiles=tiles))
        return stages
