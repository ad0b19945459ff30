"""A map as the value of a TOML key."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import Item, String

from rlplay.errors import UserError
from rlplay.levelfile.grids import read_lines
from rlplay.levelfile.level import Map, Tiles
from rlplay.levelfile.report import Report
from rlplay.levelfile.rows import lines_of

WIDEST_SPACED = 60  # columns; a wider map is written without gaps if it can be


def _lines(value: Any) -> list[str]:
    if isinstance(value, str):
        return value.split("\n")
    return list(value) if isinstance(value, list) and all(isinstance(row, str) for row in value) else []


def _reads_as(text: str, wanted: Map, tiles: Tiles, doubtless: bool = True) -> bool:
    report = Report("")
    with suppress(UserError):
        found = read_lines(lines_of(text, report), tiles, report)[0].map
        return not report.faults and not (doubtless and report.remarks) and found.same_as(wanted)
    return False


def _drawings(wanted: Map, old: list[str]) -> Iterator[list[str]]:
    """Ways to draw the map, the nearest to the old one first."""
    size = max(map(len, wanted.symbols))
    was_tight = bool(old) and not any(" " in line.strip() for line in old)
    tight_first = size == 1 and (was_tight or wanted.cells.shape[1] > WIDEST_SPACED)
    margin = os.path.commonprefix([line[: -len(line.lstrip())] for line in old])  # noqa: RUF071, not paths
    for gap in ("", " ") if tight_first else (" ", ""):
        padded = Map(tuple(symbol.ljust(size) for symbol in wanted.symbols), wanted.cells)
        yield [margin + gap.join(row).rstrip() for row in padded.rows()]


def _array(rows: list[Any]) -> Item:
    array = tomlkit.array()
    array.extend(rows)
    return array.multiline(True)


def map_value(wanted: Map, tiles: Tiles, old: Any) -> Item | None:
    """None if the `old` value still says it. How a drawing is read depends on `tiles`, so each is tried."""
    lines = _lines(old)
    if old == wanted.rows() or (lines and _reads_as("\n".join(lines), wanted, tiles, doubtless=False)):
        return None
    for rows in _drawings(wanted, [line for line in lines if line.strip()]):
        text = "\n".join(rows)
        if text.replace("\n", "").isprintable() and _reads_as(text, wanted, tiles):
            if lines and isinstance(old, list):
                return _array(rows)
            literal = ("\\" in text or '"' in text) and "'''" not in text
            string = tomlkit.string(f"{text}\n", multiline=True, literal=literal)
            # TOML drops a line break that follows the opening quotes.
            return String(string.type, str(string), "\n" + string.as_string()[3:-3], string.trivia)
    # Symbols with spaces or separators in them can only be told apart in a list.
    return _array(wanted.rows())
