"""Lines of text, the rows of cells found in them, and the map that those make."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from rlplay.levelfile.level import Map, Tiles
from rlplay.levelfile.limits import MAX_CELLS, MAX_ROWS, MAX_SYMBOLS, too_many
from rlplay.levelfile.meaning import is_state
from rlplay.levelfile.report import TOP, Place, Report
from rlplay.text import counted
from rlplay.worlds.world import MAX_STATES

_BATCH = 100_000


class Line(NamedTuple):
    text: str
    number: int
    column: int = 1  # where `text` begins

    @property
    def place(self) -> Place:
        return Place(self.number, self.column)

    @property
    def blank(self) -> bool:
        return not self.text or self.text.isspace()


class Row(NamedTuple):
    line: Line
    cells: Sequence[str]

    def place(self, index: int) -> Place:
        """Where a cell begins; for one past the last, where the row ends."""
        text, start, end = self.line.text, 0, 0
        for cell in self.cells[: index + 1]:
            start = max(text.find(cell.strip(), end), end)
            end = start + len(cell.strip())
        return Place(self.line.number, self.line.column + (start if index < len(self.cells) else len(text)))


@dataclass(frozen=True)
class Drawing:
    """A map that remembers where in the file its cells are."""

    map: Map
    rows: list[Row]
    report: Report

    def place(self, cell: tuple[int, int]) -> Place:
        return self.report.in_file(self.rows[cell[0]].place(cell[1]))


def lines_of(text: str, report: Report) -> list[Line]:
    text = text.rstrip("\n")
    if (count := text.count("\n") + 1) > MAX_ROWS:
        report.give_up(TOP, too_many(count, "lines", MAX_ROWS))
    return [Line(line, number) for number, line in enumerate(text.split("\n"), 1)]


def trimmed(lines: list[Line]) -> list[Line]:
    filled = [i for i, line in enumerate(lines) if not line.blank]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def dedented(lines: list[Line]) -> list[Line]:
    indents = [line.text[: len(line.text) - len(line.text.lstrip())] for line in lines if not line.blank]
    margin = os.path.commonprefix(indents)  # noqa: RUF071, these are not paths
    return [Line(line.text.removeprefix(margin), line.number, line.column + len(margin)) for line in lines]


def _refuse_if_too_large(rows: list[Row], tiles: Tiles, report: Report) -> None:
    place = rows[0].line.place
    if (count := sum(len(row.cells) for row in rows)) > MAX_CELLS:
        report.give_up(place, too_many(count, "cells", MAX_CELLS))
    # Counted in batches, to stop as soon as a limit is passed.
    cells = chain.from_iterable(row.cells for row in rows)
    symbols: set[str] = set()
    states = 0
    while batch := Counter(islice(cells, _BATCH)):
        symbols.update(batch)
        if len(symbols) > MAX_SYMBOLS:
            report.give_up(place, too_many(None, "different tiles", MAX_SYMBOLS))
        states += sum(times for symbol, times in batch.items() if is_state(symbol.strip(), tiles))
        if states > MAX_STATES:
            report.give_up(place, too_many(None, "states", MAX_STATES))


def drawing_of(rows: list[Row], tiles: Tiles, report: Report) -> Drawing:
    """Reports rows of the wrong length, then fills them out so that their other faults can be found too."""
    widths = Counter(len(row.cells) for row in rows)
    widest = max(widths, default=0)
    if not widest:
        report.give_up(TOP, "there is no map here. Draw one, such as: S . . G")
    _refuse_if_too_large(rows, tiles, report)
    if len(widths) == 1:
        return Drawing(Map.of([row.cells for row in rows]), rows, report)

    usual = widths.most_common(1)[0][0]
    model = next(row for row in rows if len(row.cells) == usual)
    for row in rows:
        if len(row.cells) != usual and not report.full:
            report.fault(
                row.place(min(usual, len(row.cells))),
                f"this row has {counted(len(row.cells), 'cell')}, but the one on line "
                f"{report.in_file(model.line.place).line} has {usual:,}. "
                "Give every row the same number, with . for floor.",
            )
    if widest * len(rows) > MAX_CELLS:
        report.stop_if_faulty()
    # Repeating a cell of the map adds no symbol that could change its family.
    filler = model.cells[0] if usual else ""
    cells = [[*row.cells, *[filler] * (widest - len(row.cells))] for row in rows]
    return Drawing(Map.of(cells), rows, report)
