"""A grid level in TOML: a map with rules, tiles of its own and timed changes."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from rlplay.levelfile.faults import Fault
from rlplay.levelfile.fields import ABOUT, ANYTHING, CELLS, RULES, STEPS, TILE, read_table, read_value
from rlplay.levelfile.grids import read_lines, refuse_faults
from rlplay.levelfile.level import GridLevel, Shift, TileRule, Tiles
from rlplay.levelfile.limits import MAX_CHANGES, MAX_ROWS, too_many
from rlplay.levelfile.report import TOP, Place
from rlplay.levelfile.rows import Drawing, Line, Row, drawing_of, lines_of
from rlplay.levelfile.toml_text import Key, TomlText

_STAGE = {"map": ANYTHING, **RULES, "tiles": ANYTHING}


def _tiles(file: TomlText, key: Key, tables: Any, options: Tiles) -> dict[str, TileRule]:
    if not isinstance(tables, dict):
        file.fault(key, "tiles must be tables. Write one [tiles.X] for each symbol.")
        return {}
    tiles = {}
    for symbol, table in tables.items():
        table = {"kind": table} if isinstance(table, str) else table
        rule = TileRule(**read_table(file, (*key, symbol), table, TILE))
        # The command line has the last word.
        tiles[symbol.strip()] = replace(rule, kind=options[symbol].kind) if symbol in options else rule
    return tiles


def _drawing(file: TomlText, key: Key, value: Any, tiles: Tiles) -> Drawing:
    if isinstance(value, str):
        report = file.report.within(partial(file.place_in_string, key))
        return read_lines(lines_of(value, report), tiles, report)[0]
    report = file.report.within(
        lambda inner: file.place_in_string((*key, inner.line - 1), Place(1, inner.column))
    )
    if isinstance(value, list) and len(value) > MAX_ROWS:
        report.give_up(TOP, too_many(len(value), "rows", MAX_ROWS))
    if isinstance(value, list) and all(isinstance(row, str) and "\n" not in row for row in value):
        return read_lines([Line(row, number) for number, row in enumerate(value, 1)], tiles, report)[0]
    if isinstance(value, list) and all(isinstance(row, list) for row in value):
        cells = [read_value(file, (*key, index), row, CELLS) or [] for index, row in enumerate(value)]
        rows = [Row(Line("", number), row) for number, row in enumerate(cells, 1)]
        return drawing_of(rows, tiles, report)
    file.report.give_up(file.place(key), 'map must be text. Put its rows between map = """ and """.')


def _rules(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in RULES}


def read_toml_grid(file: TomlText, options: Tiles) -> GridLevel:
    values = read_table(file, (), file.values, {**ABOUT, **_STAGE, "change": ANYTHING})
    tiles = {**options, **_tiles(file, ("tiles",), values.get("tiles", {}), options)}
    if "map" not in values:
        file.report.give_up(
            TOP, 'there is no map. Add map = """…""" for a grid, or transitions = […] for a graph.'
        )
    drawings = [_drawing(file, ("map",), values["map"], tiles)]

    tables = values.get("change", [])
    if not isinstance(tables, list):
        file.fault(("change",), "changes are a list. Begin each with [[change]], in double brackets.")
        tables = []
    if len(tables) > MAX_CHANGES:
        file.report.give_up(file.place(("change",)), too_many(len(tables), "changes", MAX_CHANGES))
    changes: list[Shift] = []
    defined = dict(tiles)
    for index, table in enumerate(tables):
        key = ("change", index)
        change = read_table(file, key, table, {"step": STEPS, **_STAGE})
        last = changes[-1].step if changes else 0
        if isinstance(table, dict) and "step" not in table:
            file.fault(key, "this change has no step. Say when it happens, e.g. step = 1000.")
        elif change.get("step", last + 1) <= last:
            file.fault((*key, "step"), f"this change is not after the one at step {last}. Put them in order.")
        new_tiles = _tiles(file, (*key, "tiles"), change.get("tiles", {}), options)
        defined |= new_tiles
        drawing = _drawing(file, (*key, "map"), change["map"], defined) if "map" in change else None
        drawings.append(drawing or drawings[-1])
        changes.append(
            Shift(change.get("step", last), drawing.map if drawing else None, _rules(change), new_tiles)
        )

    def place(fault: Fault) -> Place:
        if fault.cell:
            return drawings[fault.stage].place(fault.cell)
        latest_first: list[Key] = [("change", index, *fault.key) for index in reversed(range(fault.stage))]
        return file.place(next(filter(file.has, latest_first), fault.key))

    name = values.get("name", "").strip() or PurePath(file.report.filename).stem
    description = values.get("description", "").strip()
    level = GridLevel(name, drawings[0].map, _rules(values), tiles, tuple(changes), description)
    refuse_faults(level, place, file.report)
    return level
