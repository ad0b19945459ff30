"""Changes to a grid level. Each returns a new level. `stage` is 0, or the number of a timed change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rlplay.errors import UserError
from rlplay.levelfile.level import GridLevel, Map, Shift, TileRule, Tiles
from rlplay.levelfile.limits import MAX_CELLS, MAX_ROWS, too_many
from rlplay.levelfile.meaning import USUAL, definition, family_of, payoff_of, spelt_out, tile_of
from rlplay.worlds.grid import TileKind
from rlplay.worlds.world import MAX_STATES

Cell = tuple[int, int]  # row, column
FROM_FAMILY = ("gamma", "step_reward", "slip")


def new_level(name: str, tiles: Tiles) -> GridLevel:
    return spelt_out(GridLevel(name, Map.of([".......G", *["........"] * 4, "S......."]), tiles=tiles))


def editable(level: GridLevel) -> GridLevel:
    """The same world, with its family's rules written out, and dots for blank cells if they mean the same."""
    level, alike = spelt_out(level), ("", ".")
    for stage in level.stages():
        if any(symbol in alike or tile.jump in alike for symbol, tile in stage.tiles.items()):
            return level
    for number in range(len(level.changes) + 1):
        if (old := given_at(level, number).map) and "" in old.symbols:
            symbols, dot = _with_symbol(old, ".")
            cells = np.where(old.cells == symbols.index(""), dot, old.cells)
            level = amended(level, number, map=Map.using(symbols, cells))
    return level


def given_at(level: GridLevel, stage: int) -> GridLevel | Shift:
    """Where a stage's own map, rules and tiles are written."""
    return level.changes[stage - 1] if stage else level


def amended(level: GridLevel, stage: int, **parts: Any) -> GridLevel:
    """With another `map`, `rules` or `tiles` for one stage."""
    if not stage:
        return replace(level, **parts)
    changes = list(level.changes)
    changes[stage - 1] = replace(changes[stage - 1], **parts)
    return replace(level, changes=tuple(changes))


def plain_symbol(stage: GridLevel, kind: TileKind) -> str | None:
    """A symbol for this kind and nothing more, as the map spells it. None if all have other meanings."""
    family = family_of(stage)
    for symbol in (*stage.map.symbols, *filter(None, USUAL), *stage.tiles):
        tile, own = tile_of(symbol, stage, family), definition(symbol, stage.tiles)
        standard = USUAL.get(symbol.upper()) == kind or (own is not None and own.kind == kind)
        priced = tile.reward is not None and kind in ("floor", "start")
        special = priced or tile.jump or tile.slip is not None or (tile.colour and kind == "floor")
        if standard and tile.kind == kind and tile.ends == (kind in ("goal", "hole")) and not special:
            return symbol
    return None


def needed_symbol(stage: GridLevel, kind: TileKind) -> str:
    if (symbol := plain_symbol(stage, kind)) is None:
        raise UserError(f"No tile here is a plain {kind}. Define one first, with the kind {kind}.")
    return symbol


def brushes(stage: GridLevel) -> list[str]:
    """What can be painted: the standard tiles, the level's own, then its payoffs from high to low."""
    standard = [plain_symbol(stage, kind) for kind in dict.fromkeys(USUAL.values())]
    payoffs = {s: payoff for s in ("+1", "-1", *stage.map.symbols) if (payoff := payoff_of(s)) is not None}
    others = [symbol for symbol in stage.map.symbols if symbol not in payoffs]
    symbols = [*standard, *stage.tiles, *others, *sorted(payoffs, key=lambda symbol: -payoffs[symbol])]
    return [symbol for symbol in dict.fromkeys(symbols) if symbol is not None]


def line(start: Cell, end: Cell) -> list[Cell]:
    """The cells along a straight stroke, both ends included."""
    count = max(abs(end[0] - start[0]), abs(end[1] - start[1])) + 1
    return [(row, column) for row, column in np.linspace(start, end, count).round().astype(int).tolist()]


def _with_symbol(old: Map, symbol: str) -> tuple[tuple[str, ...], int]:
    symbols = tuple(dict.fromkeys((*old.symbols, symbol)))
    return symbols, symbols.index(symbol)


def painted(level: GridLevel, stage: int, cells: Sequence[Cell], symbol: str) -> GridLevel:
    """The very same level if the cells already hold that symbol."""
    old = level.stages()[stage].map
    if all(old.at(cell) == symbol for cell in cells):
        return level
    symbols, index = _with_symbol(old, symbol)
    new = old.cells.copy()
    new[tuple(np.transpose(cells))] = index
    return amended(level, stage, map=Map.using(symbols, new))


def resized(level: GridLevel, rows: int, columns: int) -> GridLevel:
    """Every map and wind is cut, or grows by calm floor, at the bottom and on the right."""
    if (rows, columns) == level.map.cells.shape:
        return level
    if rows < 1 or columns < 1:
        raise UserError("A map has at least 1 row and 1 column.")
    most = min(max(MAX_STATES, level.map.cells.size), MAX_CELLS // (len(level.changes) + 1))
    for count, noun, limit in ((rows * columns, "cells", most), (rows, "rows", MAX_ROWS)):
        if count > limit:
            raise UserError(f"That is {too_many(count, noun, limit)}")
    for number, stage in enumerate(level.stages()):
        given = given_at(level, number)
        if given.map:
            kept = given.map.cells[:rows, :columns]
            grows = kept.shape != (rows, columns)
            symbols, floor = _with_symbol(given.map, needed_symbol(stage, "floor") if grows else "")
            cells = np.full((rows, columns), floor, np.int32)
            cells[: kept.shape[0], : kept.shape[1]] = kept
            level = amended(level, number, map=Map.using(symbols, cells))
        if wind := given.rules.get("wind"):
            level = amended(level, number, rules={**given.rules, "wind": (*wind, *[0] * columns)[:columns]})
    return level


def with_rules(level: GridLevel, stage: int, rules: Mapping[str, Any]) -> GridLevel:
    """`rules` replaces those given at this stage. None is ever handed back to the family."""
    kept = {} if stage else {name: level.rules[name] for name in FROM_FAMILY}
    rules = {**kept, **rules}
    return level if rules == given_at(level, stage).rules else amended(level, stage, rules=rules)


def with_tile(level: GridLevel, stage: int, symbol: str, rule: TileRule) -> GridLevel:
    tiles = given_at(level, stage).tiles
    if rule == tiles.get(symbol):
        return level
    return spelt_out(amended(level, stage, tiles={**tiles, symbol: rule}))
