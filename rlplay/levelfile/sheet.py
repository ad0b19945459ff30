"""Maps saved from a spreadsheet, with commas, semicolons or tabs between the cells."""

import csv
import re

from rlplay.levelfile.level import Tiles
from rlplay.levelfile.limits import MAX_CELLS, too_many
from rlplay.levelfile.meaning import marks_floor
from rlplay.levelfile.report import Report
from rlplay.levelfile.rows import Line, Row, dedented

_NOT_A_DECIMAL_COMMA = re.compile(r",(?:(?<!\d,)|(?!\d)|\d+,)")
_SPACED_WORDS = re.compile(r" (?<=\S ) *+\S")


def separator_of(lines: list[Line], tiles: Tiles, named_as_sheet: bool) -> str | None:
    """The mark between the cells of most rows, unless the author has made it a tile."""
    texts = [line.text for line in dedented(lines) if not line.blank]

    def on_most_rows(mark: str) -> bool:
        return mark not in tiles and 2 * sum(mark in text for text in texts) >= len(texts) > 0

    if on_most_rows(";"):
        return ";"
    if on_most_rows(",") and (
        any(map(_NOT_A_DECIMAL_COMMA.search, texts))
        or all("," in text and len(text.split()) == 1 for text in texts)
    ):
        return ","
    if named_as_sheet:
        return "\t" if any("\t" in line.text for line in lines) else None
    tabbed = any("\t" in text.rstrip() for text in texts)
    return "\t" if tabbed and not any(map(_SPACED_WORDS.search, texts)) else None


def _row(line: Line, separator: str, report: Report) -> Row:
    try:
        cells = next(csv.reader([line.text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        report.give_up(line.place, f"cannot split this row: {error}. Put one tile or number in each cell.")
    return Row(line, list(map(str.strip, cells)) if " " in line.text or "\t" in line.text else cells)


def _used(row: Row) -> int:
    """How many cells there are up to the last one that isn't empty."""
    return next((i for i in range(len(row.cells), 0, -1) if row.cells[i - 1]), 0)


def sheet_rows(lines: list[Line], separator: str, tiles: Tiles, report: Report) -> list[Row]:
    lines = [line for line in lines if not line.blank or separator in line.text]
    if (count := sum(line.text.count(separator) + 1 for line in lines)) > MAX_CELLS:
        report.give_up(lines[0].place, too_many(count, "cells", MAX_CELLS))
    rows = [_row(line, separator, report) for line in lines]
    filled = [row for row in rows if any(row.cells)]
    if not filled:
        return []
    width = max(map(_used, filled))

    if any(marks_floor(set(row.cells), tiles) for row in filled):
        if not any(row.cells[0] for row in filled):
            _kept(filled[0], "the empty first column was", "Delete it", report)
        return [Row(row.line, row.cells[:width]) for row in filled]
    if len(filled) < len(rows):
        _kept(
            next(row for row in rows if not any(row.cells)),
            f"empty rows ({len(rows) - len(filled):,}) were",
            "Delete them",
            report,
        )
    if width < len(filled[0].cells):
        _kept(filled[0], "empty columns on the right were", "Delete them", report)
    return rows


def _kept(row: Row, what: str, cure: str, report: Report) -> None:
    report.warn(row.line.place, "empty-cells", f"{what} kept as floor. {cure} if that is only padding.")
