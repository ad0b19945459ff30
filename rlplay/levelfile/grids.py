"""Reading a grid: bare in a file of its own, or inside a TOML file."""

from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import get_args

from rlplay.levelfile.faults import Fault, faults_of, tile_option
from rlplay.levelfile.level import GridLevel, Tiles
from rlplay.levelfile.meaning import definition
from rlplay.levelfile.pasted import pasted_rows
from rlplay.levelfile.plain import plain_rows
from rlplay.levelfile.prose import without_prose
from rlplay.levelfile.report import Place, Report
from rlplay.levelfile.rows import Drawing, Line, dedented, drawing_of, lines_of
from rlplay.levelfile.sheet import separator_of, sheet_rows
from rlplay.worlds.grid import TileKind

KINDS: tuple[str, ...] = get_args(TileKind)


def read_lines(lines: list[Line], tiles: Tiles, report: Report, sheet: bool = False) -> tuple[Drawing, str]:
    """A map and the name of its format."""
    if separator := separator_of(lines, tiles, sheet):
        rows = sheet_rows(lines if sheet else dedented(lines), separator, tiles, report)
        return drawing_of(rows, tiles, report), "sheet"
    return drawing_of(plain_rows(lines, tiles, report), tiles, report), "text"


def read_bare(text: str, tiles: Tiles, report: Report) -> tuple[GridLevel, str]:
    path = PurePath(report.filename)
    words = [""]
    if (rows := pasted_rows(text, tiles, report)) is not None:
        drawing, format = drawing_of(rows, tiles, report), "list"
    else:
        lines, words = without_prose(lines_of(text, report), tiles, report)
        drawing, format = read_lines(lines, tiles, report, sheet=path.suffix.lower() in (".csv", ".tsv"))
    level = GridLevel(words[0] or path.stem, drawing.map, tiles=tiles, description="\n".join(words[1:]))
    refuse_faults(level, lambda fault: drawing.place(fault.cell or (0, 0)), report)
    _warn_of_doubtful_numbers(drawing, tiles)
    return level, format


def refuse_faults(level: GridLevel, place: Callable[[Fault], Place], report: Report) -> None:
    """Stops if the level or its file has any faults, and tells them all."""
    undefined = []
    for fault in faults_of(level):
        if report.full:
            break
        if fault.unfinished and report.draft:
            continue
        report.fault(place(fault), fault.message)
        if fault.undefined is not None and len(fault.undefined) <= 30:
            undefined.append(tile_option(fault.undefined, "KIND"))
    advice = (
        f"Add {' '.join(undefined)}, or define them under [tiles] in a TOML level. Kinds: {', '.join(KINDS)}."
    )
    report.stop_if_faulty(advice if undefined else "")


def _counts_up(cells: Sequence[str]) -> bool:
    labels = [cell for cell in cells[:100] if cell]
    return len(labels) >= 3 and any(
        labels == [str(first + i) for i in range(len(labels))] for first in (0, 1)
    )


def _warn_of_doubtful_numbers(drawing: Drawing, tiles: Tiles) -> None:
    rows, symbols, report = drawing.rows, drawing.map.symbols, drawing.report
    for what, cells in (("row", rows[0].cells), ("column", [row.cells[0] for row in rows[:100]])):
        if _counts_up(cells):
            message = (
                f"the first {what} counts up like a heading, but was read as cells. If it is one, delete it."
            )
            report.warn(rows[0].line.place, "heading", message)
    if "0" in symbols and "1" in symbols and not definition("1", tiles):
        message = "1 was read as an ending that pays 1. If it is a wall, add --tile 1=wall."
        report.warn(drawing.place(drawing.map.first(symbols.index("1"))), "payoff-or-wall", message)
