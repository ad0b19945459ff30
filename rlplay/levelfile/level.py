"""A grid level as its author wrote it: the form between text and world, which an editor can change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal

import numpy as np

from rlplay.arrays import Ints
from rlplay.worlds.grid import TileKind


@dataclass(frozen=True, eq=False)
class Map:
    symbols: tuple[str, ...]  # each in use, as written: ".", "S", "+1"; "" for a blank cell
    cells: Ints  # [row, column]: an index into `symbols`

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Map":
        """From rows of equal length."""
        index = {symbol: i for i, symbol in enumerate(dict.fromkeys(chain.from_iterable(rows)))}
        cells = np.fromiter(map(index.__getitem__, chain.from_iterable(rows)), np.int32)
        return cls(tuple(symbol.strip() for symbol in index), cells.reshape(len(rows), -1))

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
class Stage:
    """The world from `step` on, or, in `GridLevel.changes`, what is different about it."""

    map: Map | None
    rules: Mapping[str, Any] = field(default_factory=dict)  # fields of Rules
    tiles: Mapping[str, TileRule] = field(default_factory=dict)
    step: int = 0


@dataclass(frozen=True)
class GridLevel:
    name: str
    map: Map
    rules: Mapping[str, Any] = field(default_factory=dict)  # the fields of Rules that the author gave
    tiles: Mapping[str, TileRule] = field(default_factory=dict)
    changes: tuple[Stage, ...] = ()  # by rising step; each builds on those before it
    description: str = ""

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
