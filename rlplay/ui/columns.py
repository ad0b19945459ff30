"""Text in columns, for the few rows that are on screen."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from rlplay.ui.canvas import Line, Span


class Column(NamedTuple):
    title: str
    align: str = ">"
    need: int = 9  # where room is short, the least needed go first


def shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def padded(text: str, width: int, align: str = "<") -> str:
    text = shortened(text, width)
    space = " " * (width - cell_len(text))
    return text + space if align == "<" else space + text


def tabulate(
    columns: Sequence[Column], rows: Sequence[Sequence[Span]], width: int, heading: str, widest: int = 24
) -> list[Line]:
    """A line of titles in the colour `heading`, then a line for each row."""
    table = [[Span(column.title, heading) for column in columns], *rows]
    widths = {i: min(widest, max(cell_len(row[i].text) for row in table)) for i in range(len(columns))}
    while len(widths) > 1 and sum(widths.values()) + len(widths) - 1 > width:
        del widths[min(widths, key=lambda i: (columns[i].need, -i))]
    gap = " " * min(3, max(1, (width - sum(widths.values())) // max(1, len(widths))))
    return [
        [Span(padded(row[i].text, size, columns[i].align) + gap, *row[i][1:]) for i, size in widths.items()]
        for row in table
    ]
